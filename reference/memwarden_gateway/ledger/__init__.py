"""The authority on everything except content: the catalog, lineage, retry keys, owed work and the audit log."""
