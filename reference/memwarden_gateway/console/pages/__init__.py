"""One module a page. Each has a `PAGE`, which the registry finds."""
