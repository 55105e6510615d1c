"""PostgreSQL as the ledger's database. Only this package imports psycopg."""
