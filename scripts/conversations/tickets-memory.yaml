desk: tickets
turns:
  - say: 우선순위를 로그인 > 결제/환불 > 기능요청으로 바꿔줘
    expect: {contains: 기억해 두었습니다}
  - say: 출력에 total 추가해줘
  - new_session: true
  - say: 환불 2건, 로그인 오류 5건
    expect: {data: {top_issue: 로그인 오류, total: 7}}
