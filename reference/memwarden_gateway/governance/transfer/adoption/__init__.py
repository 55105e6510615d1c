"""Brings the records that a backend already holds under governance, where they are."""
