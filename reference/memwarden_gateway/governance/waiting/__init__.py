"""Content that waits in the holding store, for a reviewer or for its import's turn."""
