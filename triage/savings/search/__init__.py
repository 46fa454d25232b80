"""Finds the best accounts and amounts. It works in floating point; the planner prices the result exactly."""
