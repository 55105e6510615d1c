"""Exports and imports that go on after their request has been answered."""
