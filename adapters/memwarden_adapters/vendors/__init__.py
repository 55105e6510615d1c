"""Adapters for stores that others make. Each imports its vendor's SDK, which is an extra of the same name."""
