"""Schemathesis, over the document that the gateway serves. Every request goes to that gateway."""

import json
from collections import Counter
from functools import partial
from uuid import uuid4

import pytest
from hypothesis import strategies as st

from memwarden.protocol._endpoints import ENDPOINTS, TASK_ENDPOINTS

from ...contract.mutation import places
from ...support.agents import ACTIONS
from .world import ANA, World

OPERATIONS = [*(endpoint.name for endpoint in (*ENDPOINTS, *TASK_ENDPOINTS)), "initialize"]
# No invented value of these could be right. A long wait is right, and would only be slow.
LEFT_OUT = ("pagination_token", "cursor", "backend_ref", "timeout_ms", "backend")
WAIT = "wait_seconds"
CONTEXT = {"actor_agent": "assistant", "acting_for_subject": ANA, "requested_action": "read"}


class Api:
    def __init__(self, document):
        import schemathesis
        from schemathesis.specs.openapi import checks

        self.modes = schemathesis.GenerationMode
        # A configuration of its own, so that no file is searched for.
        self.schema = schemathesis.openapi.from_dict(document, config=schemathesis.Config())
        self.checks = [
            schemathesis.checks.not_a_server_error,
            checks.status_code_conformance,
            checks.content_type_conformance,
            checks.response_schema_conformance,
        ]

    def send(self, gateway, case, body, headers):
        content = body if isinstance(body, bytes) else json.dumps(body) if case.method == "POST" else None
        headers = {**headers, "X-MGP-API-Key": gateway.admin_key, "Content-Type": "application/json"}
        response = gateway.http.request(case.method, case.path, content=content, headers=headers)
        # The one 5xx that MGP gives to a client's choice: a feature that this gateway says it lacks.
        case.validate_response(response, checks=self.checks[response.status_code == 501 :])
        return response


def grounded(node, world, *, is_new=False):
    """With real things in place of those that were invented. A new memory keeps its own id."""
    if isinstance(node, list):
        return [grounded(each, world, is_new=is_new) for each in node]
    if not isinstance(node, dict):
        return node.replace("\0", "") or "x" if isinstance(node, str) else node
    result = {}
    for name, value in node.items():
        if name not in LEFT_OUT:
            real = None if is_new and name == "memory_id" else world.real(name)
            result[name.replace("\0", "")] = real or grounded(
                value, world, is_new=is_new or name in ("memory", "memories")
            )
    return result


def without_waiting(body):
    for _, node in list(places(body)):
        if isinstance(node, dict) and isinstance(node.get(WAIT), int | float):
            node[WAIT] = min(node[WAIT], 0)
    return body


@pytest.fixture(scope="module")
def whole(gateway):
    return Api(gateway.http.get("/openapi.json").json())


@pytest.fixture(scope="module")
def payloads(gateway):
    """Spends nothing on inventing a caller, who would be replaced."""
    document = gateway.http.get("/openapi.json").json()
    for schema in document["components"]["schemas"].values():
        if {"policy_context", "payload"} <= schema.get("properties", {}).keys():
            schema["properties"] |= {"policy_context": {"const": CONTEXT}, "request_id": {"const": "req_1"}}
    document["security"] = []
    for path in document["paths"].values():
        for operation in path.values():
            operation.pop("parameters", None)
            operation.get("requestBody", {}).get("content", {}).get("application/json", {}).pop("example", None)
    return Api(document)


def test_requests_about_real_memories_get_replies_that_fit_the_document(fuzz, gateway, start_gateway, payloads):
    statuses, never_done, graph = Counter(), [], start_gateway(adapter="graph")
    for name in OPERATIONS:
        world = partial(World, graph if "graph" in name else gateway, "door" if "procedure" in name else "tea-0")
        done = _try_operation(fuzz, payloads, name, world)
        statuses += done
        never_done += [name] * (not done[200] + done[202])
    fuzz.tally.update({f"status {status}": count for status, count in statuses.items()})
    print(f"\nNever carried out: {never_done}")
    assert statuses[200] + statuses[202] > statuses.total() / 2, statuses


def _try_operation(fuzz, api, name, new_world):
    statuses, worlds = Counter(), [new_world()]

    @fuzz(api.schema[f"/mgp/{name}"]["POST"].as_strategy(), examples=2)
    def _(case):
        body, world = without_waiting(case.body), worlds[-1]
        if name in ACTIONS:
            body = world.admin.envelope(name, grounded(body["payload"], world))
        else:
            body = {**(body if name == "initialize" else grounded(body, world)), "request_id": uuid4().hex}
        response = api.send(world.gateway, case, body, {"MGP-Tenant-Id": world.admin.context["tenant_id"]})
        statuses[response.status_code] += 1
        if fuzz.is_soak and response.status_code == 200 and ACTIONS.get(name) not in ("read", "search"):
            worlds[-1] = new_world()

    return statuses


def test_requests_as_they_are_invented_get_replies_that_fit_the_document(fuzz, gateway, whole):
    operations = [each.ok() for each in whole.schema.get_all_operations()]
    if not fuzz.is_soak:
        operations = [each for each in operations if each.method == "get" or each.path in ("/mgp/search", "/mgp/get")]
    for operation in operations:
        modes = whole.modes if operation.method == "post" else [whole.modes.POSITIVE]

        @fuzz(
            st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes), examples=1 if fuzz.is_soak else 5
        )
        def _(case):
            tenant = {
                name: str(value).encode() for name, value in (case.headers or {}).items() if name == "MGP-Tenant-Id"
            }
            sendable = {name: value.strip() for name, value in tenant.items() if value.decode().isprintable()}
            body = (
                without_waiting(case.body) if isinstance(case.body, dict | list | bytes | str | int | float) else None
            )
            fuzz.tally[f"status {whole.send(gateway, case, body, sendable).status_code}"] += 1
