"""Write and update, and the checks that all new content passes."""
