# Each question is answered, and the open yes/no question comes back.
desk: parking
today: 2026-12-25
turns:
  - say: 5천만원 1년 맡길게요
  - say: 세금은 얼마나 떼나요?
    expect: {agent: question, handoffs: [front_desk, question], contains: "15.4%"}
  - say: 그건 왜 물어보세요?
    expect: {agent: question, contains: 이자가 달라지는 조건}
  - say: 네
  - say: 아 방금 답은 취소요
    expect: {agent: question, contains: 취소했어요}
  - say: 그냥 추천해줘
    expect: {agent: formatter}
