"""Follows the edges between memories, for a backend that keeps a graph."""
