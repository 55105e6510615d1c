"""Requests that are held for a person's decision."""
