"""Checks that the audit log has not been tampered with."""
