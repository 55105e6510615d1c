"""The search that also returns the turns of conversation around each result."""
