# More than three institutions can protect.
desk: parking
today: 2026-12-25
turns:
  - say: 집 판 돈 4억 2천을 열 달 동안 둘 곳이 필요합니다
    expect: {state: {amount: 420000000, months: 10}}
  - answer_all: 아니요
    expect: {agent: formatter, contains: 지금 통장에 남겨요}
  - say: 통장 5개까지 만들 수 있어요
  - answer_all: 아니요
    expect: {state: {max_accounts: 5}}
