"""Get, search and find."""
