"""Counts and walks that span the other tables."""
