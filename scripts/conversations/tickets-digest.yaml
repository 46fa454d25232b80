desk: tickets
today: 2026-12-25
turns:
  - say: 환불 2건, 로그인 오류 5건
    expect: {agent: digest, data: {date: "2026-12-25", top_issue: 환불}}
  - say: 12월 3일 로그인 오류 1건, 기능요청 9건
    expect: {data: {date: "2026-12-03", top_issue: 로그인 오류}}
