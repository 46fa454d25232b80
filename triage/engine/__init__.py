"""Runs a graph of SDK agents on locked, durable, traced sessions. It knows no desk."""
