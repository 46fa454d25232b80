desk: clinic
turns:
  - say: No chest pain, just a headache
    expect: {agent: internal, contains: Internal medicine}
  - say: it still hurts, and now my back hurts too
    expect: {agent: orthopedics}
  - say: would exercise help?
    expect: {agent: orthopedics, contains: "Source: orthopedics.md"}
