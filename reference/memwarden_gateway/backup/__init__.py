"""Backing up and restoring a store that lives in files: the sqlite, file and graph adapters."""
