"""A person as one more specialist."""
