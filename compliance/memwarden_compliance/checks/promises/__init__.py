"""Memwarden's six promises, one a module, as far as an agent can see them from outside."""
