# Money that must be out on a day: the limit question comes first, and the plan ends on that day.
desk: parking
today: 2026-12-25
turns:
  - say: 전세금 2억3천, 3월 15일 잔금일에 전액 빼야 해요
    expect: {question: limit_lift, state: {amount: 230000000, ends_on: "2027-03-15"}}
  - answer_all: 네
    expect: {data: {ends_on: "2027-03-15"}, contains: 한도를 먼저 푼 뒤}
  - say: 그날 전부 뺄 수 있는 거 맞죠?
    expect: {contains: 미리 풀어야만}
