"""Memory as MCP tools. They translate only: each is a call of the governed operations."""
