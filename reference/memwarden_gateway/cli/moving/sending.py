"""Sends staged memories to a gateway, in atomic batches."""

import re
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import chain

from memwarden import ConflictUnresolvedError, InvalidObjectError, MGPError
from memwarden.protocol import Json

from ...governance.content.extensions import CONFLICT_KEY
from ..output import fail, progress
from .ahead import one_ahead
from .reading import Visitor, state_of
from .staging import Staged, Staging

_PLACE = re.compile(r"(?:payload\.)?memories\[(\d+)\](?:\.|: )?")
_REQUEST_LIMITS = ("max_import_items", "max_body_bytes")
_INTERRUPTED = 130


class Sender:
    def __init__(self, staging: Staging, gateway: Visitor, name_of: Callable[[Staged], str]) -> None:
        """`name_of` says how the user can find a memory that was refused."""
        self._staging = staging
        self._gateway = gateway
        self._name_of = name_of
        self._sent = self._last_place = 0
        self._batch: list[Staged] = []

    def send_all(self) -> None:
        try:
            with progress("Importing", self._staging.sizes.total()) as self._advance:
                for tenant in self._staging.sizes:
                    self._send_tenant(tenant)
        except MGPError as error:
            raise self._explained(error) from None
        except KeyboardInterrupt:
            fail(f"Interrupted. {self._standing()}", _INTERRUPTED)

    def _send_tenant(self, tenant: str) -> None:
        self._last_place = 0
        if self._staging.has_undated:
            # Only a repeat needs the dates that an earlier run gave, and a conflict is how it shows.
            try:
                return self._send_rest(tenant, {})
            except ConflictUnresolvedError:
                self._batch = []
                self._staging.adopt_dates(tenant, chain.from_iterable(self._gateway.pages(tenant)))
        hint = {"merge_hint": {"strategy": "upsert"}} if self._staging.directions.replaces else {}
        return self._send_rest(tenant, hint)

    def _send_rest(self, tenant: str, options: Json) -> None:
        width = 1 if self._staging.has_shared_ids else self._staging.directions.parallel
        in_flight: deque[tuple[list[Staged], Future[object]]] = deque()

        def settle_down_to(size: int) -> None:
            while len(in_flight) > size:
                self._settle(post, *in_flight.popleft())

        with (
            # A new connection goes to a worker that is free; one that is kept stays with its own.
            self._gateway.client(tenant, keep_alive=width == 1) as client,
            closing(one_ahead(self._staging.batches(tenant, self._last_place))) as batches,
            ThreadPoolExecutor(width) as threads,
        ):

            def post(batch: list[Staged]) -> Future[object]:
                payload = {"memories": [staged.memory for staged in batch], **options}
                return threads.submit(client.import_memories, self._gateway.context(tenant, "write"), payload)

            for batch in batches:
                others = 0 if width == 1 or any(_depends_on_order(each.memory) for each in batch) else width - 1
                settle_down_to(others)
                in_flight.append((batch, post(batch)))
                if not others:
                    settle_down_to(0)
            settle_down_to(0)

    def _settle(
        self, post: Callable[[list[Staged]], Future[object]], batch: list[Staged], reply: Future[object]
    ) -> None:
        self._batch = batch
        try:
            reply.result()
        except InvalidObjectError as error:
            if len(batch) == 1 or error.details.get("setting") not in _REQUEST_LIMITS:
                raise
            for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]):
                self._settle(post, half, post(half))
        else:
            self._sent, self._last_place = self._sent + len(batch), batch[-1].place
            self._advance(len(batch))

    def _explained(self, error: MGPError) -> MGPError:
        details, message = {**error.details, "imported": self._sent}, error.message.rstrip(".")
        in_field = _PLACE.match(str(details.get("field")))
        index = details.pop("index", int(in_field[1]) if in_field else None)
        if index is None and len(self._batch) == 1 and isinstance(error, InvalidObjectError):
            index = 0
        if index in range(len(self._batch)):
            refused = self._batch[index]
            details |= {"line": refused.line, "memory_id": refused.memory["memory_id"]}
            message = f"{self._name_of(refused)}: {_PLACE.sub('', message, count=1)}"
        if details.get("reason") == "already_exists" and not self._staging.directions.replaces:
            message += ". To overwrite it, give --on-conflict replace"
        return type(error)(f"{message}. {self._standing()}", details, status=error.status)

    def _standing(self) -> str:
        sent = f"{'At least ' if self._staging.directions.parallel > 1 else ''}{self._sent:,}"
        return f"{sent} of {self._staging.sizes.total():,} were imported; repeating the command is safe."


def _depends_on_order(memory: Json) -> bool:
    """Whether it could mean something else before a neighbour than after it."""
    return bool(
        memory.get("derived_from")
        or state_of(memory.get("backend_ref")) == "purged"
        or CONFLICT_KEY in memory.get("extensions", ())
        or not memory["content"].keys().isdisjoint(("fact_key", "preference_key"))
    )
