"""The catalog, the tables that hang on it, and the ways in which it is read."""
