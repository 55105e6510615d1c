"""Why policy decides as it does."""
