"""Conversation files: reading them, playing them, and writing one from a recorded session."""
