"""API keys, admin keys and the console's sessions."""
