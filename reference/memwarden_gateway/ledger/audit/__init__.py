"""The audit log: its events, their chain and indexes, and the copy in a sink."""
