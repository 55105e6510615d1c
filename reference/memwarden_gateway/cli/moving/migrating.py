"""Copies one gateway's memories into another, and counts what arrived."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NoReturn
from urllib.parse import urlsplit

from httpx import InvalidURL

from memwarden import MGPError, PolicyDeniedError
from memwarden.protocol import Memory

from ...clock import SECOND, parse_time, system_clock
from ..formats import Row
from ..output import counted, fail, progress
from .reading import DEFAULT_TENANT, Visitor, is_about, is_memwarden, state_of
from .staging import Staging


@dataclass(frozen=True)
class Count:
    tenant: str
    state: str
    source: int
    target: int


def require_two_addresses(source_url: str, target_url: str) -> None:
    if _address(source_url) == _address(target_url):
        _refuse_one_store()


def require_two_stores(source: Visitor, target: Visitor, tenant: str) -> None:
    """Two addresses can lead to one store, and then the target's audit log shows what was read from the source."""
    with target.client(tenant) as client, suppress(PolicyDeniedError):
        query = {"correlation_id": source.correlation_id, "limit": 1}
        if client.query_audit(target.context(tenant, "read"), query).data.events:
            _refuse_one_store()


def stage_source(staging: Staging, source: Visitor) -> Counter[str]:
    """Returns how many memories each tenant's export gave."""
    given: Counter[str] = Counter()
    with _blaming(source):
        sizes = _sizes(source, staging.directions.tenant)
        with progress("Reading", sum(filter(None, sizes.values())) or None) as advance:
            for tenant in sizes:
                for page in source.pages(tenant):
                    numbered = enumerate(page, given.total() + 1)
                    staging.add(Row(at, each.to_wire()) for at, each in numbered if is_about(each, source.subject))
                    given[tenant] += len(page)
                    advance(len(page))
    staging.finish()
    return given


def source_faults(staging: Staging, source: Visitor, given: Counter[str]) -> list[str]:
    """Call last, so that memories written to the source during the move show up."""
    with _blaming(source):
        sizes = _sizes(source, staging.directions.tenant)
    faults = [
        f"The source counts {counted(size)} in {tenant!r}, but gave {given[tenant]:,}. Is it still in use?"
        for tenant, size in sizes.items()
        if size is not None and size != given[tenant]
    ]
    if staging.repeats:
        faults.append(f"The source gave {counted(staging.repeats)} twice, so its pages may have missed others.")
    if staging.blanks:
        faults.append(f"The source withheld the content of {counted(staging.blanks)}; only the state was moved.")
    return faults


def count_both(staging: Staging, target: Visitor) -> Iterator[Count]:
    """Of the target's memories, only those with an id that the source gave are counted."""
    with progress("Counting", staging.sizes.total()) as advance:
        for tenant in sorted(staging.sizes):
            given, held = staging.states_given(tenant), Counter[str]()
            for page in target.pages(tenant):
                for memory in page:
                    if (was := staging.state_given(tenant, memory.memory_id)) is None:
                        continue
                    state = state_of(memory.backend_ref)
                    if (was, state) == ("active", "expired") and _has_lapsed(memory):
                        given.update(active=-1, expired=1)
                        was = state
                    # Counted apart, so that two memories which swapped states cannot cancel out.
                    held[state if state == was else f"{was}, but {state} in the target"] += 1
                    advance(1)
            # A purged memory is one that the target should not hold.
            del given["purged"]
            for name in sorted(given | held):
                yield Count(tenant, name, given[name], held[name])


@contextmanager
def _blaming(source: Visitor) -> Iterator[None]:
    try:
        yield
    except MGPError as error:
        hint = " See --from-api-key and --from-data-dir." if error.status == 401 else ""
        fail(f"Cannot read from {source.remote.url}: {error.message.rstrip('.')}.{hint}")
    except (InvalidURL, ValueError) as error:
        fail(f"Cannot read from {source.remote.url}: {error}", 2)


def _sizes(source: Visitor, tenant: str | None) -> dict[str, int | None]:
    """The tenants to read, and how many memories each should give, where the source can say."""
    home = tenant or DEFAULT_TENANT
    with source.client(home) as client:
        if not is_memwarden(client):
            return {home: None}
    if (sizes := source.tenant_sizes(home)) is not None:
        return {tenant: sizes.get(tenant, 0)} if tenant else dict(sizes)
    if not source.subject:
        fail(
            "The source shows everything only to an admin: give --from-data-dir or --from-api-key, "
            "or --subject to move one user's memories.",
            2,
        )
    return {home: None}


def _has_lapsed(memory: Memory) -> bool:
    """Some gateways go on calling a memory active after its time to live."""
    ttl = memory.ttl_seconds
    return ttl is not None and parse_time(memory.created_at) + ttl * SECOND <= system_clock()


def _address(url: str) -> tuple[str, int, str]:
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError as error:
        fail(f"{url} is not an address: {error}", 2)
    return "127.0.0.1" if host == "localhost" else host, port, parts.path.rstrip("/")


def _refuse_one_store() -> NoReturn:
    fail("--from and --url lead to the same store. Give --url for the gateway to move to.", 2)
