"""Our own client. Each test that takes `connect` or `client` runs on the blocking client and on the asyncio one."""

import asyncio
import inspect
import json
import pickle
import socket
import subprocess
import sys
import tomllib
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import httpx
import pytest

import memwarden
import memwarden.bridge
from memwarden import (
    AsyncBoundClient,
    AsyncMGPClient,
    AuditQuery,
    MemoryCandidate,
    MGPClient,
    PolicyContextBuilder,
    RetryConfig,
    SearchQuery,
    protocol,
)

from ..contract.samples import REPLIES
from ..support.agents import in_parallel, user
from ..support.published import REFERENCE_ENVIRONMENT
from ..support.servers import clean_environment, eventually

ANA = PolicyContextBuilder("assistant", subject_id="ana", tenant_id="acme")
WRITE, SEARCH, READ = map(ANA.build, ("write", "search", "read"))
SOURCE = {"kind": "chat", "ref": "chat-1"}
ERRORS = {
    "MGP_INVALID_OBJECT": (memwarden.InvalidObjectError, 400),
    "MGP_UNSUPPORTED_VERSION": (memwarden.UnsupportedVersionError, 400),
    "MGP_POLICY_DENIED": (memwarden.PolicyDeniedError, 403),
    "MGP_SCOPE_VIOLATION": (memwarden.ScopeViolationError, 403),
    "MGP_MEMORY_NOT_FOUND": (memwarden.MemoryNotFoundError, 404),
    "MGP_TASK_NOT_FOUND": (memwarden.TaskNotFoundError, 404),
    "MGP_CONFLICT_UNRESOLVED": (memwarden.ConflictUnresolvedError, 409),
    "MGP_UNSUPPORTED_CAPABILITY": (memwarden.UnsupportedCapabilityError, 501),
    "MGP_BACKEND_ERROR": (memwarden.BackendError, 502),
}


class Awaited:
    """Gives an asyncio client the blocking one's face, and fails on a method that is not asynchronous."""

    def __init__(self, client, runner):
        self._client, self._runner = client, runner

    def __getattr__(self, name):
        def call(*args, **kwargs):
            result = getattr(self._client, name)(*args, **kwargs)
            if isinstance(result, AsyncBoundClient):
                return Awaited(result, self._runner)
            return self._each(result) if inspect.isasyncgen(result) else self._runner.run(result)

        return call

    def _each(self, items):
        async def following():
            return await anext(items, None)

        while (item := self._runner.run(following())) is not None:
            yield item


@pytest.fixture(params=["blocking", "asyncio"])
def connect(request):
    opened = []
    with asyncio.Runner() as runner:

        def connect(url="http://127.0.0.1", **options):
            # Plain HTTP needs no certificates, and loading them is slow.
            options["verify"] = False
            is_blocking = request.param == "blocking"
            opened.append(MGPClient(url, **options) if is_blocking else Awaited(AsyncMGPClient(url, **options), runner))
            return opened[-1]

        yield connect
        for client in opened:
            client.close()


@pytest.fixture
def adapter():
    return "memory"


@pytest.fixture
def client(connect, gateway):
    return connect(gateway.url)


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the client asks for, which are recorded and not taken."""
    asked = []

    async def pause(seconds):
        asked.append(seconds)

    monkeypatch.setattr("memwarden._client.time", SimpleNamespace(sleep=asked.append))
    monkeypatch.setattr("memwarden._client.asyncio", SimpleNamespace(sleep=pause))
    return asked


class Script(httpx.MockTransport):
    """Gives its replies in turn, and then repeats the last."""

    def __init__(self, *replies):
        self.requests = []

        def answer(request):
            self.requests.append(request)
            reply = replies[min(len(self.requests), len(replies)) - 1]
            return httpx.Response(reply.status_code, headers=reply.headers, content=reply.content)

        super().__init__(answer)


class LosesFirstReplies(httpx.MockTransport):
    """Delivers every request, but drops the connection the first time that it sees each body."""

    def __init__(self, gateway):
        self.bodies = []

        def deliver(request):
            reply = gateway.http.post(request.url.path, content=request.content)
            self.bodies.append(request.content)
            if self.bodies.count(request.content) == 1:
                raise httpx.ReadError("connection reset", request=request)
            return httpx.Response(reply.status_code, content=reply.content)

        super().__init__(deliver)


def success(operation):
    return httpx.Response(200, json=REPLIES[operation])


def failure(status, code="MGP_BACKEND_ERROR", headers=None, **details):
    error = {"code": code, "message": "It failed.", "details": details}
    body = {"request_id": "r-1", "status": "error", "error": error, "data": None}
    return httpx.Response(status, json=body, headers=headers)


def candidate(statement="Ana likes tea", **fields):
    defaults = {"subject": user("ana"), "scope": "user", "proposed_type": "preference", "source": SOURCE}
    return MemoryCandidate(candidate_kind="assertion", statement=statement, **{**defaults, **fields})


def memory(memory_id, statement="Ana likes tea", **fields):
    defaults = {"scope": "user", "type": "semantic_fact", "source": SOURCE, "created_at": "2020-01-01T00:00:00Z"}
    return protocol.Memory(
        memory_id=memory_id, subject=user("ana"), content={"statement": statement}, **{**defaults, **fields}
    )


def texts(results):
    return [result.consumable_text for result in results]


def test_write_get_and_update(client):
    written = client.write_memory(WRITE, memory("m-1", confidence=None), "write-1")
    assert isinstance(written.data, protocol.WriteResult)
    assert (written.request_id, written.data.memory_id, written.data.resolution) == ("write-1", "m-1", "created")

    again = memory("m-1", "Ana likes mate").to_wire()
    assert client.write_memory(WRITE.to_wire(), again, merge_hint={"strategy": "upsert"}).data.resolution == "replaced"

    updated = client.update_memory(ANA.build("update"), "m-1", {"content": {"cups": None}, "confidence": 0.9}).data
    assert (updated.memory.content, updated.memory.confidence) == ({"statement": "Ana likes mate", "cups": None}, 0.9)
    assert client.get_memory(READ, "m-1").data.memory == updated.memory


def test_candidates_and_batches(client):
    first = client.write_candidate(WRITE, candidate()).data
    second = client.write_candidate(WRITE, candidate(), merge_hint=protocol.MergeHint(strategy="dedupe")).data
    assert (second.memory_id, second.resolution) == (first.memory_id, "deduped")

    items = [protocol.WritePayload(memory=memory("m-1")), {"candidate": candidate(subject=user("bo"))}]
    written, refused = client.write_batch(WRITE, items).data.results
    assert isinstance(written, protocol.BatchItemWritten) and written.memory_id == "m-1"
    assert isinstance(refused, protocol.BatchItemFailed) and refused.error.code == "MGP_SCOPE_VIOLATION"


def test_results_also_read_as_the_dictionaries_that_were_sent(client, ana):
    memory_id = ana.write().id

    reply = client.get_memory(READ, memory_id)

    assert reply.data.to_wire() == reply["data"] == ana.get(memory_id).data
    assert reply.data["memory"]["subject"] == user("ana")
    assert "error" in reply and reply["error"] is None
    assert "confidence" not in reply.data.memory and reply.data.memory.get("confidence", 1) == 1
    with pytest.raises(KeyError):
        reply.data.memory["confidence"]


def test_search_takes_text_a_dictionary_or_a_query(client):
    client.write_memory(WRITE, memory("m-1", "Ana bought tea"))
    client.write_candidate(WRITE, candidate("Ana prefers green tea"))

    def found(search):
        return texts(client.search_memory(SEARCH, search).data.results)

    assert found("green tea") == ["Ana prefers green tea", "Ana bought tea"]
    assert found({"intent": protocol.RecallIntent(query_text="bought")}) == ["Ana bought tea"]
    assert found(SearchQuery("tea", types=["semantic_fact"], subject=user("ana"), scope="user")) == ["Ana bought tea"]
    assert found(SearchQuery(query_text="tea", target_memory_types=["preference"])) == ["Ana prefers green tea"]
    assert found(SearchQuery(keywords=["green", "tea"], top_k=1)) == ["Ana prefers green tea"]
    assert found(SearchQuery("tea", time_scope={"until": datetime(2021, 1, 1, tzinfo=UTC)})) == ["Ana bought tea"]
    assert found("") == found(SearchQuery()) == []


def test_the_lifecycle_and_its_audit_trail(client):
    client.write_memory(WRITE, memory("m-1"))

    assert client.expire_memory(ANA.build("expire"), "m-1").data.state == "expired"
    client.write_memory(WRITE, memory("m-2"))
    assert client.revoke_memory(ANA.build("revoke"), "m-2", reason="wrong").data.state == "revoked"
    assert client.delete_memory(ANA.build("delete"), "m-1", request_id="delete-1").data.state == "deleted"
    purged = client.purge_memory(ANA.build("purge"), "m-1", reason="asked").data
    assert (purged.state, purged.reason) == ("purged", "asked")

    events = client.query_audit(READ, AuditQuery(target_memory_id="m-1")).data.events
    assert [event.action for event in events] == ["write", "expire", "delete", "purge"]
    assert events[2].request_id == "delete-1"
    assert client.query_audit(READ).data.events[0] == events[0]
    (entry,) = client.tail_audit(READ, protocol.AuditTailQuery(action="revoke")).data.entries
    assert (entry.event.target_memory_id, entry.reason) == ("m-2", "wrong")


def test_transfer_and_tasks(client, connect, gateway):
    cursor = client.sync_memories(READ).data.cursor
    assert client.import_memories(WRITE, {"memories": [memory("a", "one")]}).data.memory_ids == ["a"]
    later = protocol.ImportPayload(memories=[memory("b", "two")], execution_mode="async")
    task = client.wait_for_task(client.import_memories(WRITE, later).data.task.task_id)
    assert (task.status, task.result["memory_ids"]) == ("completed", ["b"])
    assert client.get_task(task.task_id) == task
    exported = client.export_memories(READ).data.memories
    assert [each.memory_id for each in exported] == ["a", "b"]
    assert client.sync_memories(READ, {"cursor": cursor}).data.memories == exported
    accepted = client.export_memories(READ, {"execution_mode": "async"}).data.task
    assert client.cancel_task(accepted.task_id, reason="no").status == "cancelled"
    assert connect(gateway.url, api_key=gateway.admin_key).list_tenants(READ).data.tenants[0].memories == 2


def test_waiting_for_a_task_gives_up(connect):
    running = {**REPLIES["tasks/get"], "data": {"task": {**REPLIES["tasks/get"]["data"]["task"], "status": "running"}}}
    client = connect(transport=httpx.MockTransport(lambda _: httpx.Response(200, json=running)))
    with pytest.raises(TimeoutError, match="still running"):
        client.wait_for_task("t", timeout_seconds=0.05, poll_interval_seconds=0.01)


def test_capabilities_and_initialize(client):
    assert client.get_capabilities().manifest.adapter_name == "memory"
    assert client.initialize().chosen_version == "0.1.1"

    runtime = protocol.RuntimeCapabilities(preferred_return_modes=["masked"])
    agreed = client.initialize(supported_versions=["9.0", "0.1.0"], runtime_capabilities=runtime)

    assert (agreed.chosen_version, agreed.negotiated_capabilities.effective_return_modes) == ("0.1.0", ["masked"])


def test_datetimes_are_accepted_wherever_a_time_is(client):
    moment = datetime(2029, 6, 1, 12, tzinfo=timezone(timedelta(hours=2)))
    text = "2029-06-01T12:00:00+02:00"

    assert client.write_memory(WRITE, memory("m-1", created_at=moment)).data.memory.created_at == text
    as_dictionary = {**memory("m-2").to_wire(), "created_at": moment}
    assert client.write_memory(WRITE, as_dictionary).data.memory.created_at == text
    assert client.update_memory(ANA.build("update"), "m-1", {"valid_from": moment}).data.memory.valid_from == text
    for action, memory_id in [("expire", "m-1"), ("revoke", "m-2"), ("delete", "m-1")]:
        getattr(client, f"{action}_memory")(ANA.build(action), memory_id, **{f"{action}d_at": moment})
        (entry,) = client.tail_audit(READ, {"action": action}).data.entries
        assert datetime.fromisoformat(entry.effective_at) == moment
    assert client.purge_memory(ANA.build("purge"), "m-1", purged_at=moment).data.purged_at == text


@pytest.mark.parametrize(
    ("patch", "field"),
    [
        ({"valid_from": datetime(2029, 6, 1)}, "payload.patch.valid_from"),  # noqa: DTZ001
        ({"content": {"weight": float("nan")}}, "payload.patch.content.weight"),
        ({"content": {"statement": "\udcff"}}, "body"),
        ({"content": {"thing": object()}}, "body"),
    ],
    ids=["no offset", "NaN", "surrogate", "object"],
)
def test_a_value_with_no_json_form_is_refused_and_not_guessed_at(client, ana, patch, field):
    before = ana.write().memory

    with pytest.raises(memwarden.InvalidObjectError) as raised:
        client.update_memory(ANA.build("update"), before["memory_id"], patch)

    assert raised.value.details["field"] == field
    assert ana.get(before["memory_id"]).memory == before


def test_the_iterators_visit_everything_once(client, ana):
    ids = ana.write_many([ana.memory(f"tea number {number}") for number in range(12)])
    token = client.search_memory(SEARCH, SearchQuery("tea", limit=5)).data.next_token

    def found(search):
        return [result.memory_id for result in client.iter_search_results(SEARCH, search)]

    assert sorted(found("tea")) == sorted(ids)
    assert found(SearchQuery("tea", limit=5)) == found({"intent": {"query_text": "tea", "top_k": 5}}) == found("tea")
    assert found(SearchQuery("tea", limit=5, pagination_token=token)) == found("tea")[5:]
    assert (
        found({"intent": protocol.RecallIntent(query_text="tea", top_k=5, pagination_token=token)}) == found("tea")[5:]
    )
    events = client.iter_audit_events(READ, AuditQuery(action="write", limit=5))
    assert sorted(event.target_memory_id for event in events) == sorted(ids)


def test_an_iterator_fetches_a_page_only_when_it_is_needed(connect):
    script = Script(success("search"))
    results = connect(transport=script).iter_search_results(SEARCH, "tea")

    assert script.requests == []
    next(results), next(results)
    payloads = [json.loads(request.content)["payload"] for request in script.requests]
    assert payloads == [{"query": "tea"}, {"query": "tea", "pagination_token": "next"}]


def test_remember_recall_and_forget(client, ana):
    memories = client.bind(agent="assistant", subject="ana", tenant="acme", session_id="chat-9")

    tea = memories.remember("Ana likes tea")
    assert (tea.memory.source.ref, ana.found("tea")) == ("chat-9", ["Ana likes tea"])
    assert memories.remember("Ana likes tea").memory_id == tea.memory_id
    memories.remember("Ana lives in Lisbon", key="home")
    memories.remember("Ana lives in Porto", key="home")
    assert texts(memories.recall("where does she live")) == ["Ana lives in Porto"]
    assert len(memories.recall("Ana", limit=1)) == 1
    assert client.bind(agent="assistant", subject="bo", tenant="acme").recall("tea") == []
    assert client.bind(agent="assistant", subject="ana").recall("tea") == []

    assert memories.forget(tea.memory_id, reason="asked") is None
    assert memories.recall("tea") == []
    assert ana.get(tea.memory_id).status == 404


def test_remember_passes_on_its_options(client, gateway):
    memories = client.bind(agent="assistant", subject="ana")

    kept = memories.remember("The code is 4471", type="profile", scope="org", sensitivity="confidential", ttl_seconds=9)

    assert (kept.memory.type, kept.memory.scope, texts(memories.recall("code"))) == ("profile", "org", ["***"])
    gateway.clock.advance(9)
    assert memories.recall("code") == []


def test_recall_warns_of_partial_results(connect):
    memories = connect(transport=Script(success("search"))).bind(agent="assistant", subject="ana")

    with pytest.warns(RuntimeWarning, match="partial"):
        assert len(memories.recall("tea")) == 1


def test_the_builder_sends_what_was_given_and_no_more():
    builder = PolicyContextBuilder("assistant", subject_id="acme", subject_kind="org", task_id="t-1", channel="web")

    assert builder.build("read", task_id="t-2", channel=None).to_wire() == {
        "actor_agent": "assistant",
        "acting_for_subject": {"kind": "org", "id": "acme"},
        "requested_action": "read",
        "task_id": "t-2",
    }
    assert builder.build("write").task_id == "t-1"


def test_the_key_and_extra_headers_reach_the_gateway(connect, start_gateway):
    gateway = start_gateway(adapter="memory", auth_mode="api_key", api_key="a-key-for-this-test")
    client = connect(gateway.url, api_key="a-key-for-this-test\n", headers={"MGP-Tenant-Id": "acme"})

    client.bind(agent="assistant", subject="ana").remember("Ana likes tea")

    assert gateway.agent("ana", key="a-key-for-this-test").found("tea") == ["Ana likes tea"]
    with pytest.raises(memwarden.PolicyDeniedError) as raised:
        connect(gateway.url).get_capabilities()
    assert raised.value.status == 401


def test_one_blocking_client_serves_many_threads(gateway):
    with MGPClient(gateway.url) as client:

        def own_memories(name):
            memories = client.bind(agent="assistant", subject=name)
            memories.remember(f"{name} likes tea")
            return texts(memories.recall("tea"))

        names = [f"user{number}" for number in range(20)]
        assert in_parallel(own_memories, names) == [[f"{name} likes tea"] for name in names]


@pytest.mark.parametrize("code", get_args(protocol.ErrorCode))
def test_each_code_has_its_exception_and_a_final_error_is_not_retried(connect, code):
    expected, status = ERRORS[code]
    details = {"reason": "because", **({"retryable": False} if status == 502 else {})}
    script = Script(failure(status, code, **details))

    with pytest.raises(memwarden.MGPError, match=r"It failed\.") as raised:
        connect(transport=script).get_memory(READ, "m-1", "get-1")

    assert len(script.requests) == 1
    # Errors cross process pools.
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert type(error) is expected
        assert (error.code, error.status, error.details, error.request_id) == (code, status, details, "get-1")


def test_a_lost_reply_is_retried_and_applied_once(connect, gateway, ana, waits):
    network = LosesFirstReplies(gateway)
    client = connect(transport=network)

    written = client.write_candidate(WRITE, candidate()).data
    assert len(network.bodies) == 2 and network.bodies[0] == network.bodies[1]
    assert (written.resolution, ana.found("tea")) == ("created", ["Ana likes tea"])

    assert client.write_memory(WRITE, memory("m-1", "cake one")).data.resolution == "created"
    assert client.write_batch(WRITE, [{"candidate": candidate("cake two")}]).data.results[0].status == "ok"
    assert sorted(ana.found("cake")) == ["cake one", "cake two"]
    assert client.purge_memory(ANA.build("purge"), written.memory_id).data.state == "purged"
    assert len(waits) == 4


@pytest.mark.parametrize(
    "reply",
    [failure(502, retryable=True), failure(429, "MGP_POLICY_DENIED"), failure(503), httpx.Response(504, text="<html>")],
    ids=["retryable", "429", "503", "proxy"],
)
def test_a_passing_failure_is_retried(connect, waits, reply):
    script = Script(reply, reply, success("get"))

    assert connect(transport=script).get_memory(READ, "m-1").data.memory_id == "m-1"
    assert [request.content for request in script.requests] == [script.requests[0].content] * 3


def test_retries_back_off_and_end(connect, waits):
    script = Script(failure(502, retryable=True))

    with pytest.raises(memwarden.BackendError) as raised:
        connect(transport=script, retry=RetryConfig(max_attempts=4, backoff_seconds=2)).get_memory(READ, "m-1")

    assert raised.value.retryable and len(script.requests) == 4
    assert [most / 2 <= wait <= most for wait, most in zip(waits, (2, 4, 8), strict=True)] == [True] * 3


@pytest.mark.parametrize(("header", "wait"), [("7", [7]), ("86400", [30]), ("soon", []), ("-1", [])])
def test_retry_after_is_obeyed_within_reason(connect, waits, header, wait):
    script = Script(failure(429, headers={"Retry-After": header}), success("get"))

    connect(transport=script, retry=RetryConfig(backoff_seconds=0)).get_memory(READ, "m-1")

    assert (waits, len(script.requests)) == (wait, 2)


@pytest.mark.parametrize(
    "reply",
    [
        httpx.Response(200, text="<html>"),
        httpx.Response(200, json={**REPLIES["get"], "data": None}),
        httpx.Response(404, json={"detail": "Not Found"}),
        httpx.Response(301, headers={"Location": "/elsewhere"}),
    ],
    ids=["html", "no data", "other service", "redirect"],
)
def test_a_reply_that_is_not_mgp_says_so(connect, reply):
    script = Script(reply)

    with pytest.raises(memwarden.GatewayUnreachableError, match=f"HTTP {reply.status_code}, but not with an MGP"):
        connect(transport=script).get_memory(READ, "m-1")

    assert len(script.requests) == 1


def test_no_gateway_running(connect, waits):
    # A port that is bound but not listening refuses connections, and nothing else can take it meanwhile.
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(memwarden.GatewayUnreachableError, match=url) as raised:
            connect(url, timeout=2).get_capabilities()

    assert raised.value.retryable and len(waits) == 2


@pytest.fixture(scope="module")
def reference_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["--host", "127.0.0.1", "--port", str(port), "--adapter", "memory", "--audit-log", folder / "audit.jsonl"]
    command, url = [REFERENCE_ENVIRONMENT / "bin" / "mgp-gateway", *flags], f"http://127.0.0.1:{port}"

    with subprocess.Popen(command, cwd=folder, env=clean_environment()) as process:

        def is_up():
            assert process.poll() is None, "mgp-gateway stopped"
            try:
                return httpx.get(f"{url}/healthz", trust_env=False, verify=False).is_success
            except httpx.TransportError:
                return False

        try:
            eventually(is_up, seconds=60)
            yield url
        finally:
            process.terminate()


def test_every_operation_works_on_the_reference_gateway(connect, reference_url, tmp_path):
    client, name = connect(reference_url), tmp_path.name
    caller = PolicyContextBuilder(name, subject_id="ana", tenant_id=name)
    write, search, read = map(caller.build, ("write", "search", "read"))
    ids = [f"{name}-{number}" for number in range(5)]
    word = "blocking" if isinstance(client, MGPClient) else "awaiting"

    def found(query):
        return sorted(result.memory_id for result in client.iter_search_results(search, query))

    assert client.get_capabilities().manifest.capabilities.supports_purge
    assert client.initialize().lifecycle_phase == "ready"
    assert client.write_memory(write, memory(ids[0], f"{word} zero", type="profile")).data.resolution == "created"
    items = [{"memory": memory(memory_id, f"{word} {memory_id}")} for memory_id in ids[1:]]
    assert [item.memory_id for item in client.write_batch(write, items).data.results] == ids[1:]
    assert client.write_candidate(write, candidate(f"{name} cake")).data.resolution == "created"

    assert len(client.search_memory(search, SearchQuery(word, limit=2)).data.results) == 2
    assert found(word) == found(SearchQuery(word)) == ids
    assert found(SearchQuery(word, types=["profile"])) == ids[:1]
    assert found(SearchQuery(word, scope="org")) == found(SearchQuery(word, subject=user("bo"))) == []
    assert client.update_memory(caller.build("update"), ids[0], {"confidence": 0.5}).data.memory.confidence == 0.5
    assert client.get_memory(read, ids[0]).data.consumable_text == f"{word} zero"
    for action, memory_id in zip(("expire", "revoke", "delete", "purge"), ids, strict=False):
        assert getattr(client, f"{action}_memory")(caller.build(action), memory_id).data.state == f"{action}d"
    with pytest.raises(memwarden.MemoryNotFoundError):
        client.get_memory(read, ids[3])
    with pytest.raises(memwarden.InvalidObjectError):
        client.write_memory(write, {"memory_id": "incomplete"})
    events = client.iter_audit_events(read, AuditQuery(target_memory_id=ids[0], limit=2))
    assert [event.action for event in events] == ["write", "update", "read", "expire"]


def test_the_short_form_works_on_the_reference_gateway(connect, reference_url, tmp_path):
    memories = connect(reference_url).bind(agent="assistant", subject=tmp_path.name, tenant=tmp_path.name)

    kept = memories.remember("Cy likes rooibos")
    assert memories.remember("Cy likes rooibos").memory_id == kept.memory_id
    assert texts(memories.recall("rooibos")) == ["Cy likes rooibos"]
    memories.forget(kept.memory_id)
    assert memories.recall("rooibos") == []


@pytest.mark.parametrize("module", [memwarden, protocol, memwarden.bridge], ids=lambda module: module.__name__)
def test_nothing_is_visible_but_what_is_exported(module):
    members = inspect.getmembers(module, lambda value: not inspect.ismodule(value))
    visible = {name for name, _ in members if not name.startswith("_")}

    assert visible == set(module.__all__) - {"__version__"}


@pytest.mark.parametrize("extra", ["langgraph", "memorywire"])
def test_a_store_without_its_framework_names_what_the_extra_would_install(extra):
    project = tomllib.loads((Path(memwarden.__file__).parents[1] / "pyproject.toml").read_text())["project"]
    (requirement,) = project["optional-dependencies"][extra]
    code = f"import sys; sys.modules['{extra}'] = None; import memwarden; print('ok'); import memwarden.{extra}"

    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)

    assert done.stdout == "ok\n" and f"pip install '{requirement}'" in done.stderr


USER_CODE = """
from typing import assert_type

from memwarden import AsyncMGPClient, MGPClient, MGPResponse, PolicyContextBuilder
from memwarden.protocol import AuditEvent, Capabilities, SearchResult, View, WriteResult

context = PolicyContextBuilder("assistant", subject_id="ana").build("read")

def blocking() -> None:
    with MGPClient() as client:
        assert_type(client.get_memory(context, "m-1"), MGPResponse[View])
        assert_type(client.get_capabilities(), Capabilities)
        assert_type(next(client.iter_search_results(context, "tea")), SearchResult)
        memories = client.bind(agent="assistant", subject="ana")
        assert_type(memories.remember("tea"), WriteResult)
        assert_type(memories.recall("tea"), list[SearchResult])
        client.get_memory(context, 1)  # type: ignore[arg-type]
        memories.remember("tea", sensitivity="secret")  # type: ignore[arg-type]

async def awaiting() -> None:
    async with AsyncMGPClient() as client:
        assert_type(await client.get_memory(context, "m-1"), MGPResponse[View])
        assert_type(await anext(client.iter_audit_events(context)), AuditEvent)
        for item in (await client.write_batch(context, [])).data.results:
            assert_type(item.memory_id if item.status == "ok" else item.error.message, str)
        memories = client.bind(agent="assistant", subject="ana")
        assert_type(await memories.recall("tea"), list[SearchResult])
        await client.get_memory(context)  # type: ignore[call-arg]
        memories.forget("m-1")  # type: ignore[unused-coroutine]
"""


def test_user_code_gets_exact_types_from_both_clients(tmp_path):
    (tmp_path / "user.py").write_text(USER_CODE)

    # Strict mode reports an unneeded `type: ignore`, so each one asserts that its mistake is caught.
    command = [sys.executable, "-m", "mypy", "--strict", "user.py"]
    checked = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert checked.returncode == 0, checked.stdout + checked.stderr
