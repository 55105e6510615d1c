"""The real `mgp-client`, unchanged, against our gateway. `jsonschema` judges every reply by the published schemas."""

import asyncio
from functools import cache

import httpx
import mgp_client
import pytest
from jsonschema import Draft202012Validator
from mgp_client import AsyncMGPClient, AuditQuery, MemoryCandidate, MGPClient, PolicyContextBuilder, SearchQuery
from referencing import Registry, Resource

from ..support.adapters import any_adapter, every_adapter
from ..support.agents import user
from ..support.published import STEMS, published_schemas

pytestmark = any_adapter

ANA = PolicyContextBuilder("assistant", subject_id="ana", tenant_id="acme", correlation_id="chat-7")
BO = PolicyContextBuilder("assistant", subject_id="bo", tenant_id="acme")
WRITE, SEARCH, READ = map(ANA.build, ("write", "search", "read"))
SOURCE = {"kind": "chat", "ref": "chat-1"}


@cache
def judge(operation):
    schemas = published_schemas()
    registry = Registry().with_resources((schema["$id"], Resource.from_contents(schema)) for schema in schemas.values())
    formats = Draft202012Validator.FORMAT_CHECKER
    # Without rfc3339-validator, `jsonschema` would silently pass any time.
    assert "date-time" in formats.checkers
    return Draft202012Validator(schemas[f"{STEMS[operation]}.response"], registry=registry, format_checker=formats)


def check(request, response):
    operation, body = request.url.path.removeprefix("/mgp/"), response.json()
    # A capabilities reply has no envelope, so its errors are judged by another operation's schema.
    judge("get" if operation == "capabilities" and response.is_error else operation).validate(body)
    assert response.headers["MGP-Version"] == "0.1.1"
    assert response.headers["MGP-Request-Id"] == body.get("request_id", response.headers["MGP-Request-Id"])


class Judging(httpx.HTTPTransport):
    def __init__(self):
        super().__init__(verify=False)
        self.statuses = []

    def handle_request(self, request):
        response = super().handle_request(request)
        response.read()
        check(request, response)
        self.statuses.append(response.status_code)
        return response


class AsyncJudging(httpx.AsyncHTTPTransport):
    async def handle_async_request(self, request):
        response = await super().handle_async_request(request)
        await response.aread()
        check(request, response)
        return response


@pytest.fixture
def wire():
    transport = Judging()
    yield transport
    assert transport.statuses, "no reply was judged"


@pytest.fixture
def client(gateway, wire):
    with MGPClient(gateway.url, transport=wire, timeout=60) as client:
        yield client


def candidate(statement, **fields):
    return MemoryCandidate("assertion", user("ana"), "user", "preference", statement, SOURCE, **fields)


def texts(results):
    return [result["consumable_text"] for result in results]


@every_adapter
def test_a_memory_is_written_read_and_updated(client, ana):
    memory = ana.memory("Ana likes tea", content={"cups": [1, 2.5, None]}, extensions={"acme:origin": "test"})
    memory_id = memory["memory_id"]

    written = client.write_memory(WRITE, memory, request_id="write-1")
    assert (written.request_id, written.status, written.error) == ("write-1", "ok", None)
    assert (written.data["resolution"], written.data["return_mode"]) == ("created", "raw")

    read = client.get_memory(READ, memory_id).data
    assert {name: read["memory"][name] for name in memory} == memory
    assert (read["consumable_text"], read["memory"]["backend_ref"]["mgp_state"]) == ("Ana likes tea", "active")

    patch = {"content": {"statement": "Ana likes mate"}, "confidence": 0.9}
    updated = client.update_memory(ANA.build("update"), memory_id, patch).data["memory"]
    assert updated["content"] == {"statement": "Ana likes mate", "cups": [1, 2.5, None]}
    assert updated["confidence"] == 0.9
    assert texts(client.search_memory(SEARCH, {"query": "mate"}).data["results"]) == ["Ana likes mate"]


def test_a_candidate_becomes_a_memory(client):
    evidence = [{"kind": "chat_message", "ref": "turn-3"}]
    proposed = candidate("Ana likes tea", content={"preference": "tea"}, source_evidence=evidence, confidence=0.8)

    memory = client.write_candidate(WRITE, proposed).data["memory"]

    assert memory["content"] == {"statement": "Ana likes tea", "preference": "tea"}
    assert (memory["type"], memory["assertion_mode"], memory["confidence"]) == ("preference", "asserted", 0.8)
    assert (memory["evidence"], memory["evidence_refs"]) == (evidence, ["turn-3"])
    assert memory["asserted_by"] == {"kind": "agent", "id": "assistant"}


@pytest.mark.parametrize(
    ("strategy", "resolution", "content"),
    [
        ("upsert", "replaced", {"statement": "new", "b": 2}),
        ("replace", "replaced", {"statement": "new", "b": 2}),
        ("merge", "merged", {"statement": "new", "a": 1, "b": 2}),
        ("dedupe", "deduped", {"statement": "old", "a": 1}),
        ("reinforce", "reinforced", {"statement": "old", "a": 1}),
    ],
)
def test_the_strategies_that_resolve(client, strategy, resolution, content):
    hint = {"strategy": strategy, "dedupe_key": "drink"}

    first = client.write_candidate(WRITE, candidate("old", content={"a": 1}, merge_hint=hint)).data
    second = client.write_candidate(WRITE, candidate("new", content={"b": 2}), merge_hint=hint).data

    assert (first["resolution"], second["resolution"]) == ("created", resolution)
    assert client.get_memory(READ, first["memory"]["memory_id"]).data["memory"]["content"] == content
    assert second["memory"]["memory_id"] == first["memory"]["memory_id"]


@pytest.mark.parametrize("strategy", ["create", "manual_review_required"])
def test_the_strategies_that_refuse(client, strategy):
    hint = {"strategy": strategy, "dedupe_key": "drink"}
    assert client.write_candidate(WRITE, candidate("old tea"), merge_hint=hint).data["resolution"] == "created"

    with pytest.raises(mgp_client.ConflictUnresolvedError):
        client.write_candidate(WRITE, candidate("new tea"), merge_hint=hint)

    assert texts(client.iter_search_results(SEARCH, SearchQuery("tea"))) == ["old tea"]


def test_a_batch_reports_each_item(client, ana, bo):
    items = [{"memory": ana.memory("one")}, {"memory": bo.memory("two")}, {"candidate": candidate("3").to_payload()}]

    first, second, third = client.write_batch(WRITE, items).data["results"]

    assert (first["status"], first["consumable_text"]) == ("ok", "one")
    assert (second["status"], second["error"]["code"]) == ("error", "MGP_SCOPE_VIOLATION")
    assert (third["status"], third["consumable_text"]) == ("ok", "3")


@every_adapter
def test_search_by_query_and_by_intent(client, ana, adapter):
    client.write_memory(WRITE, ana.memory("Ana bought tea", created_at="2029-01-01T00:00:00Z"))
    client.write_candidate(WRITE, candidate("Ana prefers green teas"))

    def found(search):
        return texts(client.search_memory(SEARCH, search).data["results"])

    page = client.search_memory(SEARCH, SearchQuery("Green tea")).data
    assert texts(page["results"]) == ["Ana prefers green teas", "Ana bought tea"]
    assert (page["results"][0]["matched_terms"], page["results"][0]["backend_origin"]) == (["green", "tea"], adapter)
    assert page["effective_intent"]["query_text"] == "Green tea"
    assert found({"intent": {"query_text": "bought"}}) == ["Ana bought tea"]
    assert found(SearchQuery(query_text="drink", keywords=["green"])) == ["Ana prefers green teas"]
    assert found(SearchQuery("tea", types=["semantic_fact"], subject=user("ana"), scope="user")) == ["Ana bought tea"]
    assert found(SearchQuery("tea", target_memory_types=["preference"], top_k=1)) == ["Ana prefers green teas"]
    assert found(SearchQuery("tea", time_scope={"until": "2029-06-01T00:00:00Z"}, timeout_ms=0)) == ["Ana bought tea"]
    assert found(SearchQuery("tea", scope="org")) == found({"query": ""}) == []


@pytest.mark.parametrize(
    "search",
    [SearchQuery("tea", limit=3), {"query": "tea", "limit": 3}, {"intent": {"query_text": "tea", "top_k": 3}}],
    ids=["helper", "query", "intent"],
)
def test_the_search_iterators_visit_each_match_once(client, ana, search):
    ids = ana.write_many([ana.memory(f"tea number {number}") for number in range(7)])

    assert [len(page["results"]) for page in client.iter_search_pages(SEARCH, search)] == [3, 3, 1]
    assert sorted(result["memory"]["memory_id"] for result in client.iter_search_results(SEARCH, search)) == sorted(ids)


def test_sensitive_memories_come_back_as_valid_views(client, ana):
    for sensitivity, mode, text in [
        ("confidential", "masked", "***"),
        ("restricted", "metadata_only", "relationship metadata only"),
    ]:
        content = {"keywords": ["one", "two"], "valid_from": "2029-01-01T00:00:00Z"}
        memory = ana.memory(f"A {sensitivity} friend", type="relationship", sensitivity=sensitivity, content=content)
        views = [
            client.write_memory(WRITE, memory).data,
            client.get_memory(READ, memory["memory_id"]).data,
            *client.iter_search_results(SEARCH, SearchQuery(sensitivity)),
        ]
        assert [(view["return_mode"], view["consumable_text"]) for view in views] == [(mode, text)] * 3


@every_adapter
def test_a_memory_is_expired_revoked_deleted_and_purged(client, ana, gateway):
    now = gateway.clock.text()
    for action in ("expire", "revoke", "delete"):
        memory_id, state = ana.write().id, f"{action}d"
        end = getattr(client, f"{action}_memory")

        ended = end(ANA.build(action), memory_id, reason="asked", **{f"{state}_at": now})
        assert ended.data == {"memory_id": memory_id, "state": state}
        assert client.get_memory(READ, memory_id).data["memory"]["backend_ref"]["mgp_state"] == state
        assert client.search_memory(SEARCH, SearchQuery("tea")).data["results"] == []

        purged = client.purge_memory(ANA.build("purge"), memory_id, purged_at=now, reason="asked")
        assert purged.data == {"memory_id": memory_id, "state": "purged", "purged_at": now, "reason": "asked"}
        with pytest.raises(mgp_client.MemoryNotFoundError):
            client.get_memory(READ, memory_id)


def test_the_audit_log_is_queried_and_paged(client, ana):
    memory = ana.memory()
    memory_id = memory["memory_id"]
    client.write_memory(WRITE, memory, request_id="write-1")
    client.get_memory(READ, memory_id)
    client.search_memory(SEARCH, SearchQuery("tea"))
    client.update_memory(ANA.build("update"), memory_id, {"confidence": 0.5})
    client.purge_memory(ANA.build("purge"), memory_id)

    (write,) = client.query_audit(READ, AuditQuery(request_id="write-1", correlation_id="chat-7")).data["events"]
    assert (write["action"], write["target_memory_id"], write["decision"]["decision"]) == ("write", memory_id, "allow")
    (search,) = client.query_audit(READ, {"action": "search", "actor_id": "assistant"}).data["events"]
    assert (search["target_memory_id"], search["result_count"]) == ("__search__", 1)

    query = AuditQuery(target_memory_id=memory_id, limit=3)
    assert [len(page["events"]) for page in client.iter_audit_pages(READ, query)] == [3, 1]
    assert [event["action"] for event in client.iter_audit_events(READ, query)] == ["write", "read", "update", "purge"]
    # Reading the log adds to it, and the iterator must still end.
    everything = [event["event_id"] for event in client.iter_audit_events(READ, AuditQuery(limit=2))]
    assert len(everything) == len(set(everything)) >= 5


@every_adapter
def test_capabilities_and_initialize(client, adapter):
    capabilities = client.get_capabilities()
    assert (capabilities["manifest"]["adapter_name"], capabilities["manifest"]["mgp_version"]) == (adapter, "0.1.1")
    assert client.initialize()["chosen_version"] == "0.1.1"

    agreed = client.initialize(
        supported_versions=["9.0", "0.1.1"],
        preferred_version="9.0",
        requested_profiles=["core-memory"],
        requested_capabilities=capabilities["protocol_capabilities"],
        transport_profile="stateless_http",
        runtime_capabilities={"preferred_return_modes": ["masked", "raw"], "supports_prompt_view": False},
    )

    assert (agreed["chosen_version"], agreed["negotiated_profiles"]) == ("0.1.1", ["core-memory"])
    assert agreed["negotiated_capabilities"]["effective_return_modes"] == ["raw", "masked"]
    assert agreed["negotiated_capabilities"]["supports_prompt_view"] is False


def test_each_refusal_raises_the_clients_own_exception(client, wire, ana):
    memory = ana.write().memory
    other_tenant = ANA.build("read", tenant_id="globex")

    for error, status, call in [
        (mgp_client.InvalidObjectError, 400, lambda: client.write_memory(WRITE, {**memory, "created_at": "today"})),
        (mgp_client.InvalidObjectError, 400, lambda: client.get_memory(WRITE, memory["memory_id"])),
        (mgp_client.InvalidObjectError, 400, lambda: client.query_audit(READ, {"pagination_token": "junk"})),
        (mgp_client.UnsupportedVersionError, 400, lambda: client.initialize(protocol_version="9.0")),
        (mgp_client.PolicyDeniedError, 403, lambda: client.get_memory(other_tenant, memory["memory_id"])),
        (mgp_client.ScopeViolationError, 403, lambda: client.get_memory(BO.build("read"), memory["memory_id"])),
        (mgp_client.MemoryNotFoundError, 404, lambda: client.delete_memory(ANA.build("delete"), "missing")),
        (mgp_client.ConflictUnresolvedError, 409, lambda: client.write_memory(WRITE, memory)),
        (mgp_client.UnsupportedCapabilityError, 501, lambda: client.initialize(transport_profile="streamable_http")),
    ]:
        with pytest.raises(error) as raised:
            call()
        assert wire.statuses[-1] == status
        assert raised.value.message and raised.value.details


def test_both_kinds_of_credential_work_and_none_is_refused(start_gateway, adapter, wire):
    gateway = start_gateway(adapter=adapter, auth_mode="api_key", api_key="a-key-for-this-test")

    for auth in (mgp_client.ApiKeyAuth("a-key-for-this-test"), mgp_client.BearerAuth("a-key-for-this-test")):
        with MGPClient(gateway.url, auth=auth, transport=wire) as client:
            assert client.write_candidate(WRITE, candidate("tea")).data["resolution"] == "created"
    with MGPClient(gateway.url, transport=wire) as client:
        for call in (client.get_capabilities, lambda: client.search_memory(SEARCH, SearchQuery("tea"))):
            with pytest.raises(mgp_client.PolicyDeniedError):
                call()

    assert wire.statuses == [200, 200, 401, 401]


def test_the_async_client(gateway):
    async def use():
        async with AsyncMGPClient(gateway.url, transport=AsyncJudging(verify=False), timeout=60) as client:
            assert (await client.initialize())["lifecycle_phase"] == "ready"
            writes = (client.write_candidate(WRITE, candidate(f"tea {number}")) for number in range(5))
            ids = [written.data["memory"]["memory_id"] for written in await asyncio.gather(*writes)]
            await client.purge_memory(ANA.build("purge"), ids[0])

            found = [result async for result in client.iter_search_results(SEARCH, SearchQuery("tea", limit=2))]
            assert sorted(texts(found)) == ["tea 1", "tea 2", "tea 3", "tea 4"]
            events = [event async for event in client.iter_audit_events(READ, AuditQuery(action="write", limit=2))]
            assert sorted(event["target_memory_id"] for event in events) == sorted(ids)
            with pytest.raises(mgp_client.MemoryNotFoundError):
                await client.get_memory(READ, ids[0])

    asyncio.run(use())


@every_adapter
def test_export_import_sync_and_tasks(client):
    first = client.write_candidate(WRITE, candidate("Ana likes tea")).data["memory"]
    cursor = client.sync_memories(READ, {}).data["cursor"]
    assert client.export_memories(READ, {"limit": 5}).data["memories"] == [first]
    assert client.import_memories(WRITE, {"memories": [first, {**first, "memory_id": "b"}]}).data["written_count"] == 2

    later = {"memories": [{**first, "memory_id": "c"}], "execution_mode": "async"}
    unwanted = client.import_memories(WRITE, later).data["task"]
    assert client.cancel_task(unwanted["task_id"], reason="mistake")["status"] == "cancelled"
    task = client.wait_for_task(client.import_memories(WRITE, later).data["task"]["task_id"])
    assert (task["status"], task["result"]) == ("completed", {"memory_ids": ["c"], "written_count": 1})

    accepted = client.sync_memories(READ, {"cursor": cursor, "execution_mode": "async"}).data["task"]
    changed = client.wait_for_task(accepted["task_id"])["result"]["memories"]
    assert (accepted["status"], [memory["memory_id"] for memory in changed]) == ("pending", ["b", "c"])
    with pytest.raises(mgp_client.TaskNotFoundError):
        client.get_task("unknown")
