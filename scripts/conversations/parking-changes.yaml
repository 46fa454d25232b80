desk: parking
today: 2026-12-25
turns:
  - say: 2천만원 1년, 질문 없이 그냥 추천해줘
    expect: {agent: formatter, data: {amount: 20000000}}
  - say: 700만원 더 넣을게요
    expect: {data: {amount: 27000000}}
  - say: 기간은 절반으로 줄이고 통장은 두 개까지만요
    expect: {state: {months: 6, max_accounts: 2}}
  - say: 저축은행은 다 빼 줘
    expect: {state: {savings_banks: false}}
  - say: 처음부터 다시
    expect: {agent: eligibility, state: {amount: null, max_accounts: 3}}
