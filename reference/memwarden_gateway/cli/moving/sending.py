"""Sends staged memories to a gateway, in order, one atomic batch at a time."""

import re
from collections.abc import Callable
from contextlib import closing
from itertools import chain

from memwarden import ConflictUnresolvedError, InvalidObjectError, MGPClient, MGPError
from memwarden.protocol import Json

from ..output import fail, progress
from .ahead import one_ahead
from .reading import Visitor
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
        with (
            self._gateway.client(tenant) as client,
            closing(one_ahead(self._staging.batches(tenant, self._last_place))) as batches,
        ):
            for batch in batches:
                self._send(client, tenant, batch, options)

    def _send(self, client: MGPClient, tenant: str, batch: list[Staged], options: Json) -> None:
        self._batch = batch
        payload = {"memories": [staged.memory for staged in batch], **options}
        try:
            client.import_memories(self._gateway.context(tenant, "write"), payload)
        except InvalidObjectError as error:
            if len(batch) == 1 or error.details.get("setting") not in _REQUEST_LIMITS:
                raise
            self._send(client, tenant, batch[: len(batch) // 2], options)
            self._send(client, tenant, batch[len(batch) // 2 :], options)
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
        return f"{self._sent:,} of {self._staging.sizes.total():,} were imported; repeating the command is safe."
