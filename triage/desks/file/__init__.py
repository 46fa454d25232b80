"""A desk from one TOML file."""
