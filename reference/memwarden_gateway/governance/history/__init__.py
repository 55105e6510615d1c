"""A memory's versions and lineage, and recovery from a bad run."""
