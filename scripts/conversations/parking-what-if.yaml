desk: parking
today: 2026-12-25
turns:
  - say: 4천만원 1년
  - answer_all: 네
  - say: 1금융권만 쓰면 얼마나 손해예요?
    expect: {agent: comparator, contains: 줄어요, state: {savings_banks: true}}
  - say: 계산 과정 보여줘
    expect: {agent: formatter, contains: [소득세, 합계]}
  - say: 두 번째 통장 조건이 뭐예요?
    expect: {agent: eligibility, contains: 출처}
