# It needs an LLM, and is skipped without one.
desk: shop
today: 2026-12-25
turns:
  - say: 무선 주전자는 어떻게 하는 게 좋을까요?
    expect: {agent: lead, contains: 뚜껑}
  - say: 그 상품 지난달은?
    expect: {agent: lead, contains: 주전자}
