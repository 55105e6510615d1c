"""Checks each backend, and compares what it holds with the catalog. It changes nothing."""
