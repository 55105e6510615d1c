"""Memories in bulk: export, sync, import and adoption."""
