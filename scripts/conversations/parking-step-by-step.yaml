desk: parking
today: 2026-12-25
turns:
  - say: 안녕하세요
    expect: {agent: front_desk}
  - say: 비상금 넣어 둘 통장 찾고 있어요
    expect: {agent: eligibility, state: {amount: null, months: null}}
  - say: 팔백만원쯤이요
    expect: {agent: eligibility, state: {amount: 8000000, months: null}}
  - say: 반년
    expect: {agent: question, state: {months: 6}}
  - answer_all: 아니요
    expect: {agent: formatter}
