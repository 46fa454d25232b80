"""The desk's tools. Each takes the `Visit` and returns its part of the answer, whoever calls it."""
