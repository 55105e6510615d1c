"""The headers that a client's configuration sets."""

SUBJECT_HEADER = "MGP-Subject-Id"
AGENT_HEADER = "MGP-Agent-Id"
PROJECT_HEADER = "MGP-Project"
AS_AGENT_HEADER = "MGP-As-Agent"
"""On any operation, it gives up an admin's or a reviewer's privileges.

A value such as `user=ana&agent=helper`, encoded as a query is, also holds the call to those, as a bound key would.
"""
