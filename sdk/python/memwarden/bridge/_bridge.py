"""The bridge between a runtime and the gateway."""

import asyncio
import hashlib
import json
import threading
import time
import uuid
from collections import Counter, deque
from collections.abc import Container
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, TypeAlias, get_args

import httpx

from .._client import DEFAULT_URL, MGPClient
from .._errors import MGPError
from .._exchange import RetryConfig
from .._requests import PolicyContextBuilder, fits_a_header, without_none
from ..protocol import Json, SearchPage
from ._courier import Courier
from ._delivery import log, reason_of
from ._echoes import Echoes
from ._fence import estimate_tokens, fence, without_blocks
from ._spool import Spool, SpoolError

Mode: TypeAlias = Literal["off", "shadow", "primary"]
Committed: TypeAlias = Literal["queued", "echo", "off"]

_LONGEST_TEXT_BYTES = 64 * 1024
_LONGEST_QUERY = 1000
_RESULTS = 10


@dataclass(frozen=True)
class Recalled:
    """`block` belongs in the prompt, and may be empty. `failure` says why, if recall failed open."""

    mode: Mode
    block: str = ""
    tokens: int = 0
    memory_ids: tuple[str, ...] = ()
    partial: bool = False
    failure: str | None = None


class Bridge:
    """One instance serves any number of subjects, threads and event loops."""

    def __init__(
        self,
        gateway: str = DEFAULT_URL,
        *,
        spool: Path | str,
        api_key: str | None = None,
        mode: Mode = "primary",
        deadline_seconds: float = 0.5,
        budget_tokens: int = 1000,
        max_spool_bytes: int = 64 * 1024 * 1024,
        redirect_spool: bool = False,
    ) -> None:
        """`redirect_spool` takes over the commits that wait in the spool for another address."""
        if mode not in get_args(Mode):
            raise ValueError("mode must be off, shadow or primary.")
        if not (deadline_seconds > 0 and budget_tokens > 0 and max_spool_bytes > 0):
            raise ValueError("The deadline, the budget and the spool's size must be above 0.")
        self.mode = mode
        self._deadline, self._budget = deadline_seconds, budget_tokens
        self._spool = Spool(Path(spool), str(httpx.URL(gateway).copy_with(userinfo=b"")).rstrip("/"), max_spool_bytes)
        if redirect_spool:
            self._spool.redirect()
        elif stranded := self._spool.count_for_others():
            log.warning(
                "%d commits in the spool are for another address, and need --redirect-spool to come here.", stranded
            )
        self._echoes = Echoes(self._spool)
        once = RetryConfig(max_attempts=1)
        self._reader = MGPClient(gateway, api_key=api_key, timeout=deadline_seconds, retry=once)
        self._writer = MGPClient(gateway, api_key=api_key, timeout=10, retry=once)
        for client in (self._reader, self._writer):
            client._http.event_hooks["request"].append(_repeat_tenant)
        self._searches = ThreadPoolExecutor(32, "memwarden-recall")
        self._lock = threading.Lock()
        self._counts = Counter(calls=0, failed_open=0, with_memories=0, tokens=0)
        self._latencies: deque[float] = deque(maxlen=1000)
        self._courier = Courier(self._spool, self._echoes, self._writer)
        if mode != "off":
            self._courier.start()

    async def recall(
        self,
        caller: PolicyContextBuilder,
        query: str,
        *,
        budget_tokens: int | None = None,
        in_prompt: Container[str] = (),
    ) -> Recalled:
        """Returns by the deadline, whatever the gateway does. Memories whose text is `in_prompt` are left out."""
        started = time.monotonic()
        if not (search := self._search(caller, query)):
            return Recalled(self.mode)
        with suppress(TimeoutError, MGPError):
            await asyncio.wait_for(asyncio.wrap_future(search), self._deadline)
        return self._present(caller, search, budget_tokens, started, in_prompt)

    def recall_sync(
        self,
        caller: PolicyContextBuilder,
        query: str,
        *,
        budget_tokens: int | None = None,
        in_prompt: Container[str] = (),
    ) -> Recalled:
        started = time.monotonic()
        if not (search := self._search(caller, query)):
            return Recalled(self.mode)
        with suppress(TimeoutError):
            search.exception(self._deadline)
        return self._present(caller, search, budget_tokens, started, in_prompt)

    async def commit(
        self,
        caller: PolicyContextBuilder,
        text: str,
        *,
        speaker: str | None = None,
        key: str | None = None,
        commit_id: str | None = None,
        may_echo: bool = True,
    ) -> Committed:
        """With a `speaker`, a turn of the conversation `caller.session_id`; otherwise a fact. Returns once on disk."""
        return await asyncio.to_thread(
            self.commit_sync, caller, text, speaker=speaker, key=key, commit_id=commit_id, may_echo=may_echo
        )

    def commit_sync(
        self,
        caller: PolicyContextBuilder,
        text: str,
        *,
        speaker: str | None = None,
        key: str | None = None,
        commit_id: str | None = None,
        may_echo: bool = True,
    ) -> Committed:
        context = caller.build("write")
        if not text.strip() or len(text.encode()) > _LONGEST_TEXT_BYTES:
            raise ValueError(f"The text must not be blank or over {_LONGEST_TEXT_BYTES} bytes.")
        if "\0" in f"{text}{speaker}{key}" or (key is not None and not key.strip()):
            raise ValueError("No text may hold a NUL character, and a key must not be blank.")
        if speaker is not None and not (speaker.strip() and caller.session_id and key is None):
            raise ValueError("A turn needs a speaker and a conversation, and takes no key.")
        if self.mode == "off":
            return "off"
        name = [caller.tenant_id, caller.subject_kind, caller.subject_id, caller.session_id, commit_id]
        identity = (self._spool.digest(*name), self._spool.digest(*name, text)) if commit_id else None
        # A keyed fact may return to a value that was recalled earlier. The gateway folds a mere repeat.
        text = self._echoes.remove_from(caller, text) if may_echo and not key else without_blocks(text)
        if not (text := text.strip()):
            return "echo"
        unique = hashlib.sha256(json.dumps(name).encode()).hexdigest()[:32] if commit_id else uuid.uuid4().hex
        memory = {
            "memory_id": f"mem_{unique}",
            "subject": context.acting_for_subject.to_wire(),
            "scope": "user",
            "type": "episodic_event" if speaker else "semantic_fact",
            "content": {"statement": f"{speaker}: {text}" if speaker else text},
            "source": {"kind": "chat", "ref": caller.session_id or caller.actor_agent},
        }
        hint = without_none(strategy="create" if speaker else "dedupe", conflict_key=key)
        commit = {"context": context.to_wire(), "memory": memory, "hint": hint}
        self._spool.add(json.dumps(commit, ensure_ascii=False).encode(), identity)
        self._courier.wake()
        return "queued"

    def status(self) -> Json:
        """`recall` counts this instance's calls. `spool` counts over the life of the file."""
        with self._lock:
            counts, times = dict(self._counts), sorted(self._latencies)
        latency = {f"p{p}_ms": round(times[len(times) * p // 100] * 1000, 1) if times else None for p in (50, 95)}
        spool = {**self._spool.counts(), "parked": self._courier.parked, "waiting_on": self._courier.waiting_on}
        return {"mode": self.mode, "recall": {**counts, **latency}, "spool": spool}

    def flush(self, timeout_seconds: float = 10) -> bool:
        """Blocks until no commit waits for this gateway, and says whether that happened in time."""
        deadline = time.monotonic() + timeout_seconds
        while self._spool.oldest():
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.02)
        return True

    def close(self) -> None:
        """What is undelivered stays in the spool for the next bridge."""
        if self._courier.is_stopped:
            return
        self._courier.stop()
        self._searches.shutdown(wait=False, cancel_futures=True)
        with suppress(SpoolError):
            self._echoes.save()
        for resource in (self._reader, self._writer, self._spool):
            resource.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _search(self, caller: PolicyContextBuilder, query: str) -> Future[SearchPage] | None:
        if self.mode == "off":
            return None
        context = caller.build("search")
        payload = {"query": without_blocks(query).strip()[-_LONGEST_QUERY:], "limit": _RESULTS}
        return self._searches.submit(lambda: self._reader.search_memory(context, payload).data)

    def _present(
        self,
        caller: PolicyContextBuilder,
        search: Future[SearchPage],
        budget: int | None,
        started: float,
        in_prompt: Container[str],
    ) -> Recalled:
        try:
            if search.cancel() or not search.done():
                raise TimeoutError
            page = search.result()
        except (TimeoutError, MGPError) as error:
            self._measure(started, failed_open=1)
            return Recalled(self.mode, failure=reason_of(error) if isinstance(error, MGPError) else "deadline")
        news = (result for result in page.results if result.consumable_text not in in_prompt)
        block, shown = fence(news, self._budget if budget is None else budget)
        tokens = estimate_tokens(block)
        self._measure(started, with_memories=int(bool(shown)), tokens=tokens)
        if self.mode == "shadow":
            return Recalled(self.mode)
        self._echoes.note(caller, shown)
        ids = tuple(result.memory.memory_id for result in shown)
        return Recalled(self.mode, block, tokens, ids, partial=bool(page.partial_failure))

    def _measure(self, started: float, **counts: int) -> None:
        with self._lock:
            self._counts.update(calls=1, **counts)
            self._latencies.append(time.monotonic() - started)


def _repeat_tenant(request: httpx.Request) -> None:
    """A gateway may require the tenant in a header too."""
    tenant = json.loads(request.content)["policy_context"].get("tenant_id")
    if tenant and fits_a_header(tenant):
        request.headers["MGP-Tenant-Id"] = tenant
