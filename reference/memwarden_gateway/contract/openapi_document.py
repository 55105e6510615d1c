"""Generates the OpenAPI description of the HTTP binding."""

from functools import cache

from memwarden import __version__
from memwarden.protocol import MGP_VERSION, Json, WireModel
from memwarden.protocol._endpoints import ENDPOINTS, TASK_ENDPOINTS

from .json_schemas import published_models, shared_definitions

_REFERENCE = "#/components/schemas/{model}"
_PROBES = {
    "/healthz": "Whether the process is alive",
    "/readyz": "Whether the ledger, the audit sink and the backend all work; 503 if not",
    "/version": "The versions of the gateway and the protocol",
}
_TENANT_HEADER = {
    "name": "MGP-Tenant-Id",
    "in": "header",
    "description": "Must agree with `policy_context.tenant_id` when both are given.",
    "schema": {"type": "string"},
}
_ANA = {"kind": "user", "id": "ana"}
_EXAMPLE_WRITE = {
    "candidate": {
        "candidate_kind": "assertion",
        "subject": _ANA,
        "scope": "user",
        "proposed_type": "preference",
        "statement": "Ana prefers green tea",
        "source": {"kind": "chat", "ref": "chat-1"},
    }
}
_EXAMPLE_MEMORY = {
    "memory_id": "mem_1",
    "subject": _ANA,
    "scope": "user",
    "type": "preference",
    "content": {"statement": "Ana prefers green tea"},
    "source": {"kind": "chat", "ref": "chat-1"},
    "created_at": "2026-01-31T09:00:00Z",
}
_EXAMPLE_PAYLOADS: dict[str, Json] = {
    "import": {"memories": [_EXAMPLE_MEMORY]},
    "write": _EXAMPLE_WRITE,
    "write/batch": {"items": [_EXAMPLE_WRITE]},
    "search": {"query": "tea"},
    "update": {"memory_id": "mem_1", "patch": {"confidence": 0.9}},
}


@cache
def openapi_document() -> Json:
    models = published_models()

    def operation(stem: str, summary: str, example: Json | None = None) -> Json:
        described: Json = {
            "operationId": stem,
            "summary": summary,
            "responses": {
                "200": {"description": "Done.", **_body(models[f"{stem}.response"])},
                "default": {"description": "Refused or failed.", **_body(models["error.response"])},
            },
        }
        if example:
            described["requestBody"] = {"required": True, **_body(models[f"{stem}.request"], example=example)}
        return described

    paths: Json = {}
    for endpoint in ENDPOINTS:
        blank = {"memory_id": "mem_1"} if "memory_id" in endpoint.payload.model_fields else {}
        example = {
            "request_id": "req_1",
            "policy_context": {"actor_agent": "demo", "acting_for_subject": _ANA, "requested_action": endpoint.action},
            "payload": endpoint.example or _EXAMPLE_PAYLOADS.get(endpoint.name, blank),
        }
        described = operation(endpoint.name.replace("/", "-"), endpoint.summary, example)
        if endpoint.can_be_task:
            described["responses"]["202"] = {**described["responses"]["200"], "description": "Accepted as a task."}
        paths[endpoint.path] = {"post": {**described, "parameters": [_TENANT_HEADER]}}
    for endpoint in TASK_ENDPOINTS:
        example = {"request_id": "req_1", "task_id": "task_1"}
        paths[endpoint.path] = {"post": operation(endpoint.name.replace("/", "-"), endpoint.summary, example)}
    handshake = {"request_id": "req_1", "client": {"name": "demo", "version": "1"}, "protocol_version": MGP_VERSION}
    paths["/mgp/initialize"] = {"post": operation("initialize", "Agree on a version and capabilities", handshake)}
    paths["/mgp/capabilities"] = {"get": operation("capabilities", "Describe the gateway and its backend")}
    for path, summary in _PROBES.items():
        responses = {"200": {"description": "Done.", "content": {"application/json": {"schema": {"type": "object"}}}}}
        paths[path] = {"get": {"operationId": path[1:], "summary": summary, "security": [], "responses": responses}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Memwarden", "version": __version__, "description": f"MGP {MGP_VERSION} over HTTP."},
        "security": [{}, {"apiKey": []}, {"bearer": []}],
        "paths": paths,
        "components": {
            "schemas": shared_definitions(list(models.values()), _REFERENCE),
            "securitySchemes": {
                "apiKey": {"type": "apiKey", "in": "header", "name": "X-MGP-API-Key"},
                "bearer": {"type": "http", "scheme": "bearer"},
            },
        },
    }


def _body(model: type[WireModel], **extra: Json) -> Json:
    return {"content": {"application/json": {"schema": {"$ref": _REFERENCE.format(model=model.__name__)}, **extra}}}
