desk: parking
today: 2026-12-25
turns:
  - say: 저축은행은 빼고, 앞으로도 그렇게 기억해줘
    expect: {contains: 기억할게요}
  - new_session: true
  - say: 1500만원 4개월
    expect: {state: {savings_banks: false}, contains: 기억해 둔 설정}
  - say: 기억한 거 다 지워줘
    expect: {contains: 지웠어요}
