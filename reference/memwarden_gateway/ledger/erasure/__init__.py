"""Finds and removes all that names one subject, unless a legal hold stands."""
