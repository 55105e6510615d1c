"""Expire, revoke, delete and purge, and what hastens or blocks them."""
