"""Measurements of real gateway processes. `python -m benchmarks` runs them; docs/benchmarks.md has the method."""


class BenchmarkError(Exception):
    """Something went wrong that would make the figures meaningless."""


class Skipped(BenchmarkError):
    """A measurement needs something that this machine lacks."""
