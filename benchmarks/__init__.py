"""Measurements of real gateway processes: `benchmarks.throughput` and `benchmarks.conversation`."""


class BenchmarkError(Exception):
    """Something went wrong that would make the figures meaningless."""
