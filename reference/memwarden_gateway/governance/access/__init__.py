"""API keys, and what a credential says of its holder."""
