"""Actions: a specialist collects fields, has them confirmed, and calls the operator's API once."""
