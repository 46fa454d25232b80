# The main job: an amount and a period, a few questions, three plans.
desk: parking
today: 2026-12-25
turns:
  - say: 3천만원 6개월 넣을 파킹통장 추천해줘
    expect:
      agent: question
      handoffs: [eligibility, question]
      state: {amount: 30000000, months: 6}
  - answer_all: 네
    expect:
      agent: formatter
      handoffs: [strategy, comparator, formatter]
      data: {amount: 30000000, months: 6}
      contains: [한 통장, 나눠 담기, 갈아타기, 한도제한계좌]
