"""Reads the audit log, checks its chain, and hands out checkpoints and exports."""
