desk: parking
today: 2026-12-25
turns:
  - say: I'm 41 and want to park 45 million won for nine months
    expect: {agent: question, state: {amount: 45000000, months: 9}}
  - answer_all: Not sure
    expect: {agent: formatter, contains: [I recommend, confirming it would add]}
  - say: Is my money protected if the bank fails?
    expect: {agent: front_desk, contains: "100,000,000 won"}
