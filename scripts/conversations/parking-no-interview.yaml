desk: parking
today: 2026-12-25
turns:
  - say: 파킹통장 금리 순위 top5만 알려줘
    expect: {question: null, contains: ["5. ", 예시]}
  - say: 토스뱅크 통장이랑 케이뱅크 플러스박스 중에 뭐가 나아요?
    expect: {question: null, contains: 플러스박스 쪽이}
  - say: CMA도 예금자보호 되나요?
    expect: {contains: 대부분 안 돼요, state: {amount: null}}
