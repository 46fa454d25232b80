# The editor's typed changes, and a plan that is begun.
desk: parking
today: 2026-12-25
turns:
  - say: 3천만원, 6월 30일까지
    set: {amount: 30000000, ends_on: 2027-06-30, answers: {limit_lift: "yes"}, skip_questions: true}
    expect: {agent: formatter, suggestions: [순서 전부 알려줘]}
  - say: 순서 전부 알려줘
    expect: {suggestions: [1번까지 했어요]}
  - say: 1번까지 했어요
    expect: {data: {ends_on: "2027-06-30"}, contains: 남은 기간을 다시 짰어요}
