"""Procedures: state machines that are checked when written, and then stepped or replayed."""
