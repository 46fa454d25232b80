desk: shop
turns:
  - say: 주문 A1018 환불하고 싶어요
    expect: {agent: refund, contains: 사유}
  - say: 환불은 언제 들어오나요?
    expect: {agent: help, contains: [3일, 사유]}
  - say: 불량
    expect: {agent: refund, contains: A1018}
  - say: 아, A1017이에요
    expect: {contains: A1017의 환불을 신청할까요}
  - say: 네
    expect: {contains: [접수되었습니다, "27,000원"]}
