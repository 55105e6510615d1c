"""What one check works in: throwaway subjects, and a list of what they wrote so that it can be purged."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import count
from time import monotonic, sleep
from typing import Any, NamedTuple, TypeVar

from .lag import Lag
from .verdicts import Failed, expect
from .wire import Json, Reply, Wire

T = TypeVar("T")

_ACTIONS = {
    "write/batch": "write",
    "import": "write",
    **dict.fromkeys(("get", "audit/query", "export", "sync"), "read"),
}
_WRITES = ("write", "write/batch", "update", "import")
# An ending waits too: a memory that was never indexed would prove nothing by its absence.
_NEED_THE_INDEX = ("search", "expire", "revoke", "delete", "purge")
_MOST_PAGES = 1000
_TASK_SECONDS = 30


def new_word() -> str:
    """Letters that no stemmer shortens and no tokeniser splits, and that no real memory holds."""
    return "".join(secrets.choice("bcfghjkmnpqrtvwxz") for _ in range(14))


def time_text(hours_from_now: float = 0) -> str:
    return (datetime.now(UTC) + timedelta(hours=hours_from_now)).strftime("%Y-%m-%dT%H:%M:%SZ")


def in_parallel(work: Callable[[int], T], times: int) -> list[T]:
    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(work, range(times)))


class Written(NamedTuple):
    tenant: str
    subject_id: str
    memory_id: str


class Sandbox:
    """`ana` and `bo` share a tenant. `outsider` differs from `ana` in the tenant alone."""

    def __init__(self, wire: Wire, capabilities: Json, tenants: Sequence[str], settle_seconds: float = 0) -> None:
        self.wire = wire
        self.lag = Lag(wire, settle_seconds)
        self.capabilities = capabilities
        self.tenants = tenants
        self.word = new_word()
        """For the check to put in its memories and search for."""
        self._prefix = f"compliance-{secrets.token_hex(6)}-"
        self._numbers = count()
        self.written: set[Written] = set()
        self.ana = Agent(self, tenants[0], self.new_id("ana"))
        self.bo = Agent(self, tenants[0], self.new_id("bo"))
        self.outsider = replace(self.ana, tenant=tenants[1])

    def new_id(self, kind: str) -> str:
        return f"{self._prefix}{kind}-{next(self._numbers)}"

    def is_ours(self, memory: Json) -> bool:
        subject = memory.get("subject")
        return isinstance(subject, dict) and str(subject.get("id")).startswith(self._prefix)

    def ours(self, pages: Sequence[Json]) -> list[Json]:
        """Some gateways export every tenant's memories. Those must never be imported, purged or shown."""
        return [memory for page in pages for memory in page["memories"] if self.is_ours(memory)]

    def post(self, operation: str, body: Json, tenant: str | None = None) -> Reply:
        # Noted before sending and before judging, so that a lost or malformed reply leaves nothing behind.
        self._note(body, tenant)
        if operation in _NEED_THE_INDEX:
            self.lag.await_index()
        reply = self.lag.send(operation, body, tenant)
        if operation in ("write", "write/batch", "update"):
            self._note(reply.body, tenant)
        self.wire.judge(reply)
        if operation in _WRITES:
            # The request's come last, since the reply's may be masked.
            self.lag.written([*self._memories_in(reply.body), *self._memories_in(body)], body, tenant)
        return reply

    def task_call(self, verb: str, task_id: str) -> Reply:
        return self.post(f"tasks/{verb}", {"request_id": self.new_id("request"), "task_id": task_id}, self.ana.tenant)

    def finished(self, task_id: str) -> Json:
        deadline = monotonic() + _TASK_SECONDS
        while (task := self.task_call("get", task_id).data["task"])["status"] in ("pending", "running"):
            expect(monotonic() < deadline, f"the task to end within {_TASK_SECONDS} s", task["status"])
            sleep(0.05)
        return dict(task)

    def clean_up(self, operation: str) -> list[Written]:
        """Returns what could not be removed."""
        # One id may have been tried under two owners, and is refused to one until the other has purged it.
        refused = [written for written in sorted(self.written) if not self._remove(operation, written)]
        return [written for written in refused if not self._remove(operation, written)]

    def _remove(self, operation: str, written: Written) -> bool:
        body = Agent(self, written.tenant, written.subject_id).envelope(operation, {"memory_id": written.memory_id})
        try:
            return self.lag.send(operation, body, written.tenant).status in (200, 404)
        except Failed:
            return False

    def _note(self, document: object, tenant: str | None) -> None:
        for memory in self._memories_in(document):
            place = memory.get("backend_ref")
            for home in (tenant, place.get("tenant_id") if isinstance(place, dict) else None):
                if home and home in self.tenants:
                    self.written.add(Written(home, memory["subject"]["id"], memory["memory_id"]))

    def _memories_in(self, document: object) -> list[Json]:
        return [each for each in _objects_in(document) if self.is_ours(each) and isinstance(each.get("memory_id"), str)]


@dataclass(frozen=True)
class Agent:
    """An agent acting for one user. Methods that return plain values expect success."""

    box: Sandbox
    tenant: str
    subject_id: str
    context: Json = field(default_factory=dict)

    @property
    def subject(self) -> Json:
        return {"kind": "user", "id": self.subject_id}

    @property
    def name(self) -> str:
        return f"{self.subject_id}-agent"

    def having(self, **context: str) -> "Agent":
        return replace(self, context={**self.context, **context})

    def memory(self, statement: str | None = None, **fields: Any) -> Json:
        memory_id = self.box.new_id("memory")
        return {
            "memory_id": memory_id,
            "subject": self.subject,
            "scope": "user",
            "type": "semantic_fact",
            "content": {"statement": statement or f"{self.box.word} {new_word()}"},
            "source": {"kind": "system", "ref": self.box.new_id("source")},
            "created_at": time_text(-1),
            "backend_ref": {"tenant_id": self.tenant},
            **fields,
        }

    def candidate(self, statement: str | None = None, **fields: Any) -> Json:
        return {
            "candidate_kind": "assertion",
            "subject": self.subject,
            "scope": "user",
            "proposed_type": "semantic_fact",
            "statement": statement or f"{self.box.word} {new_word()}",
            "source": {"kind": "system", "ref": self.box.new_id("source")},
            **fields,
        }

    def envelope(self, operation: str, payload: Json, request_id: str | None = None) -> Json:
        context = {
            "actor_agent": self.name,
            "acting_for_subject": self.subject,
            "requested_action": _ACTIONS.get(operation, operation),
            "tenant_id": self.tenant,
            **self.context,
        }
        return {"request_id": request_id or self.box.new_id("request"), "policy_context": context, "payload": payload}

    def send(self, operation: str, envelope: Json) -> Reply:
        return self.box.post(operation, envelope, self.tenant)

    def call(self, operation: str, **payload: Any) -> Reply:
        return self.send(operation, self.envelope(operation, payload))

    def store(self, memory: Json) -> str:
        self.call("write", memory=memory).expect_status(200)
        return str(memory["memory_id"])

    def write(self, statement: str | None = None, **fields: Any) -> str:
        return self.store(self.memory(statement, **fields))

    def change(self, operation: str, memory_id: str, **payload: Any) -> Json:
        return self.call(operation, memory_id=memory_id, **payload).data

    def get(self, memory_id: str) -> Json:
        return dict(self.call("get", memory_id=memory_id).data["memory"])

    def state(self, memory_id: str) -> object:
        return state_of(self.get(memory_id))

    def search(self, query: str | None = None, **payload: Any) -> Reply:
        return self.call("search", query=self.box.word if query is None else query, **payload)

    def found(self, query: str | None = None, **payload: Any) -> list[str]:
        return sorted(result["memory"]["memory_id"] for result in self.search(query, **payload).data["results"])

    def pages(self, operation: str, first: Json | None = None, **payload: Any) -> list[Json]:
        """Every page to the last, going on from `first` if that is already in hand."""
        pages, tokens = [first or self.call(operation, **payload).data], set()
        while token := pages[-1].get("next_token"):
            expect(token not in tokens, f"a new next_token on each page of {operation}", token)
            expect(len(pages) < _MOST_PAGES, f"{operation} to end within {_MOST_PAGES} pages", "another next_token")
            tokens.add(token)
            pages.append(self.call(operation, **payload, pagination_token=token).data)
        return pages

    def listed(self, operation: str, **payload: Any) -> list[Json]:
        """This check's memories in a whole export or sync."""
        return self.box.ours(self.pages(operation, limit=1000, **payload))

    def events(self, **filters: Any) -> list[Json]:
        return [event for page in self.pages("audit/query", **filters) for event in page["events"]]

    def start_task(self, operation: str, **payload: Any) -> Json:
        reply = self.call(operation, execution_mode="async", **payload)
        reply.expect_status(202)
        expect("task" in reply.body["data"], "a task in the reply", list(reply.body["data"]))
        return dict(reply.body["data"]["task"])


def ids_of(memories: Sequence[Json]) -> list[str]:
    return sorted(memory["memory_id"] for memory in memories)


def state_of(memory: Json) -> object:
    return memory.get("backend_ref", {}).get("mgp_state")


def _objects_in(document: object) -> Iterator[Json]:
    waiting = [document]
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
