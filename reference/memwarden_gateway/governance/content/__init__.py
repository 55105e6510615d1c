"""A memory's content: its stored form, and its way in and out of backends. It knows nothing of callers."""
