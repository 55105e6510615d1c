"""Times queries, and verification, on a long audit log. The queries are the ledger's own, without HTTP."""

import argparse
import asyncio
import resource
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

from memwarden.protocol import AccessDecision, PolicyContext, Subject
from memwarden_gateway.assembly import open_gateway
from memwarden_gateway.clock import SECOND
from memwarden_gateway.ledger import audit_log
from memwarden_gateway.ledger.audit_index import Period
from memwarden_gateway.ledger.commits import Change
from memwarden_gateway.ledger.events import Event
from memwarden_gateway.ledger.verification import verify_chains
from memwarden_gateway.policy.hook import denial
from memwarden_gateway.settings import Settings

ALLOWED = AccessDecision(decision="allow", reason_code="allowed", applied_rules=["use-memory"], return_mode="raw")
CONTEXT = PolicyContext(actor_agent="agent", acting_for_subject=Subject(kind="user", id="ana"), requested_action="read")
BATCH = 10_000


def event(number: int) -> Event:
    """One a second, all for one subject. One in 100,000 is denied."""
    return Event(
        recorded_at=number * SECOND,
        operation="get",
        action="read",
        role="agent",
        credential="none",
        policy_version="default",
        backend="sqlite",
        request_id=f"request-{number}",
        context=CONTEXT,
        target=f"memory-{number % 1000}",
        decision=denial("not_found", []) if number % 100_000 == 7 else ALLOWED,
    )


async def measure(settings: Settings, count: int) -> None:
    async with open_gateway(settings) as gateway:
        ledger = gateway.services.ledger
        for first in range(0, count, BATCH):
            await ledger.commit(Change("acme", events=list(map(event, range(first, min(first + BATCH, count))))))
        subject = [audit_log.Tag(ledger.hasher.tag("subject", "user", "ana"), is_direct=False)]
        minute = Period(count // 2 * SECOND, (count // 2 + 60) * SECOND)
        queries: dict[str, dict[str, Any]] = {
            "denials": {"wanted": [], "decision": "deny"},
            "a subject's denials": {"wanted": subject, "decision": "deny"},
            "one minute": {"wanted": [], "period": minute},
            "a subject's allowed requests in one minute": {"wanted": subject, "period": minute, "decision": "allow"},
        }
        for name, filters in queries.items():
            find, times = partial(audit_log.find, tenant="acme", after=0, until=count, limit=100, **filters), []
            for _ in range(9):
                started = time.perf_counter()
                found = await ledger.read(find, heavy=True)
                times.append(time.perf_counter() - started)
            print(f"{name}: {len(found)} events, median {statistics.median(times) * 1000:.1f} ms", flush=True)
        started, cpu, peak = time.perf_counter(), time.process_time(), _peak_mebibytes()
        (report,) = await ledger.read(verify_chains, heavy=True)
        print(
            f"verify: {report.problem or 'intact'}, {time.perf_counter() - started:.0f} s, "
            f"{time.process_time() - cpu:.0f} s of CPU, peak memory up by {_peak_mebibytes() - peak} MiB"
        )


def _peak_mebibytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--postgres-dsn", help="An empty database. Default: SQLite.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        adapter = "postgres" if given.postgres_dsn else "sqlite"
        settings = Settings(data_dir=Path(folder), adapter=adapter, postgres_dsn=given.postgres_dsn)
        asyncio.run(measure(settings, given.events))


if __name__ == "__main__":
    main()
