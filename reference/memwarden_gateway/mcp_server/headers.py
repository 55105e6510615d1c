"""The headers that a client's configuration sets."""

SUBJECT_HEADER = "MGP-Subject-Id"
AGENT_HEADER = "MGP-Agent-Id"
AS_AGENT_HEADER = "MGP-As-Agent"
"""On any operation, it gives up an admin's or a reviewer's privileges."""
