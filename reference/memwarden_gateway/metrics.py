"""Prometheus metrics. Every label comes from a fixed set, so none names a tenant, a subject or a memory."""

import os
from collections.abc import Iterable, Mapping
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, disable_created_metrics, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from memwarden import BackendError, MGPError

SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_LATENCY_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        registry = self._registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"memwarden_{name}", meaning, labels, registry=registry)

        latency = Histogram(
            "memwarden_request_seconds",
            "Time from a request's headers to its reply.",
            ["operation"],
            buckets=_LATENCY_BUCKETS,
            registry=registry,
        )
        # Finding a series by its labels costs more than adding to it.
        self._latency = cache(latency.labels)
        self._requests = cache(counter("requests", "Requests answered.", "operation", "status").labels)
        self._decisions = cache(counter("decisions", "Operations by outcome.", "operation", "decision").labels)
        self._backend_errors = cache(counter("backend_errors", "Failures of a dependency.", "backend").labels)

    def count_request(self, operation: str, status: int, seconds: float) -> None:
        self._requests(operation, status).inc()
        self._latency(operation).observe(seconds)

    def count_decision(self, operation: str, decision: str) -> None:
        self._decisions(operation, decision).inc()

    def count_failure(self, operation: str, error: MGPError) -> None:
        if isinstance(error, BackendError):
            self._backend_errors(error.details.get("backend", "gateway")).inc()
        outcome = "deny" if error.status in (401, 403, 429) else "error" if error.status >= 500 else "refused"
        self.count_decision(operation, outcome)

    def render(self, work_owed: Mapping[str, int] | None) -> bytes:
        """`work_owed` is None if the ledger could not be read."""
        counted = self._registry
        if SHARED_FOLDER_VARIABLE in os.environ:
            MultiProcessCollector(counted := CollectorRegistry())  # type: ignore[no-untyped-call]
        return generate_latest(counted) + generate_latest(_LedgerState(work_owed))


class _LedgerState(Collector):
    def __init__(self, work_owed: Mapping[str, int] | None) -> None:
        self._work_owed = work_owed

    def collect(self) -> Iterable[Metric]:
        yield GaugeMetricFamily("memwarden_ledger_up", "Whether the ledger was read.", int(self._work_owed is not None))
        owed = GaugeMetricFamily("memwarden_work_owed", "Work that the store still waits for.", labels=["kind"])
        for kind, count in (self._work_owed or {}).items():
            owed.add_metric([kind], count)
        yield owed
