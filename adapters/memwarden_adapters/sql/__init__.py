"""SQL plumbing that the ledger shares, and the adapter that lives in the ledger's database."""
