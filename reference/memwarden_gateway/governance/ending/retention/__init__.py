"""Expires memories, and later purges them, after the periods that the operator sets."""
