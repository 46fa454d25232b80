desk: shop
turns:
  - say: can I pay by card?
    expect: {agent: help, contains: credit card}
  - say: where is my parcel?
    expect: {agent: tracking, contains: order number}
  - say: a1019
    expect: {contains: on its way}
