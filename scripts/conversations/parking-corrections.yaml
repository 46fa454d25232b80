# The saver corrects what the plans assumed.
desk: parking
today: 2026-12-25
turns:
  - say: 9천만원 12개월
  - answer_all: 아니요
    expect: {contains: 이렇게 가정했어요}
  - say: 지금 통장에서 2% 받고 있어요
    expect: {state: {current_rate: 2.0}}
  - say: 다올저축은행에 이미 7천만원 있어요
    expect: {state: {amount: 90000000, existing: {다올저축은행: 70000000}}}
  - say: 어제 계좌를 하나 만들었는데 다음은 언제 만들 수 있어요?
    expect: {state: {last_opened_on: "2026-12-24"}, contains: "2027-01-25"}
