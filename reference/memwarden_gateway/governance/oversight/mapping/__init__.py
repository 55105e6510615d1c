"""Lays memories out by meaning, from what the caller may see and nothing else."""
