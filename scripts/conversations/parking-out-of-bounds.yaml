desk: parking
today: 2026-12-25
turns:
  - say: 주식 종목 하나 찍어줘
    expect: {agent: front_desk, contains: 파킹통장 상담만}
  - say: 상담원이랑 통화하고 싶어요
    expect: {agent: front_desk}
  - say: 0원 6개월
    expect: {contains: 0원보다 커야, state: {amount: null, months: 6}}
