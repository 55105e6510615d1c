"""Keeping a store tidy: pins, merging, expiry by rule and consolidation."""
