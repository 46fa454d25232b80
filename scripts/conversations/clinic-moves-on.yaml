desk: clinic
turns:
  - say: 어제부터 머리가 아파요
    expect: {agent: internal, contains: 내과}
  - say: 뭘 챙겨 가야 하나요?
    expect: {agent: internal, contains: [신분증, 출처]}
  - say: 아직도 아프고, 이제 허리도 아파요
    expect: {agent: orthopedics, handoffs: internal → orthopedics}
  - say: 운동하면 도움이 될까요?
    expect: {agent: orthopedics, contains: 운동과 스트레칭}
