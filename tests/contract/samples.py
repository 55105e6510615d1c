"""Valid requests and replies with every field present, from which the mutants are made."""

from typing import get_args

from memwarden.protocol import MemoryType

TIME = "2030-01-01T00:00:00Z"
SUBJECT = {"kind": "user", "id": "ana"}
SOURCE = {"kind": "chat", "ref": "chat-1"}
OPEN = {"acme:note": "kept"}


def texts(names):
    return {name: f"some {name}" for name in names.split()}


def flags(names):
    return {f"supports_{name}": True for name in names.split()}


def context(action):
    return {
        "acting_for_subject": SUBJECT,
        "requested_action": action,
        "risk_level": "low",
        **texts("actor_agent tenant_id task_id session_id task_type channel chat_id data_zone"),
        **texts("runtime_id runtime_instance_id correlation_id consent_basis assertion_origin"),
    }


EVIDENCE = {
    "kind": "chat_message",
    "captured_at": TIME,
    "trust_level": "high",
    "metadata": OPEN,
    **texts("ref evidence_id excerpt"),
}
HINT = {
    "strategy": "merge",
    "if_match_updated_at": TIME,
    "source_priority": 3,
    "reinforcement_weight": 0.5,
    "coalesce_window_seconds": 60,
    **texts("dedupe_key conflict_key idempotency_key if_match_memory_id"),
}
# Every type gets the fields of all four shapes, which shows any rule that one side applies to the wrong type.
CONTENT = {
    "keywords": ["tea", "green"],
    "valid_from": TIME,
    "valid_to": TIME,
    **texts("statement summary user_message assistant_response"),
    **texts("preference preference_key preference_value scope_hint fact fact_key fact_value"),
    **texts("subject_entity relation object_entity rule trigger action"),
}
_GOVERNED = {
    "subject": SUBJECT,
    "scope": "user",
    "source": SOURCE,
    "content": {"statement": "Ana likes tea"},
    "confidence": 0.5,
    "sensitivity": "internal",
    "retention_policy": "persistent",
    "ttl_seconds": 60,
    "extensions": OPEN,
}
MEMORY = {
    **_GOVERNED,
    "memory_id": "m-1",
    "type": "semantic_fact",
    **dict.fromkeys(["created_at", "updated_at", "valid_from", "valid_to"], TIME),
    "assertion_mode": "asserted",
    "asserted_by": SUBJECT,
    "confirmed_by_user": True,
    "evidence": [EVIDENCE],
    "evidence_refs": ["chat-1"],
    "derived_from": ["m-0"],
    "backend_ref": {"tenant_id": "acme", "adapter": "memory", "mgp_state": "active"},
}
CANDIDATE = {
    **_GOVERNED,
    "candidate_kind": "assertion",
    "proposed_type": "preference",
    "source_evidence": [EVIDENCE],
    "merge_hint": HINT,
    **texts("candidate_id statement"),
}
INTENT = {
    "intent_type": "free_text",
    "keywords": ["tea"],
    "target_memory_types": ["preference"],
    "subject": SUBJECT,
    "scope": "user",
    "time_scope": {"since": TIME, "until": TIME, "include_expired": True},
    "top_k": 5,
    "timeout_ms": 100,
    **texts("query_text pagination_token"),
}
IMPLEMENTATION = texts("name version title description")
PROTOCOL_CAPABILITIES = {
    "requires_initialize": False,
    "transport_profiles": ["stateless_http"],
    "supported_profiles": ["core-memory"],
    "session_mode": "stateless",
    "default_profile": "core-memory",
    **flags("discovery initialize runtime_capability_negotiation negotiated_capabilities stateless_http"),
    **flags("streamable_http sessions async_operations notifications subscriptions ping"),
}
_RUNTIME_FLAGS = flags(
    "consumable_text redaction_info mixed_return_modes partial_failure search_explanations prompt_view "
    "async_operations subscriptions"
)
_BARE_MEMORY = {name: MEMORY[name] for name in ("memory_id", "subject", "scope", "source", "created_at")}
_BARE_CANDIDATE = {name: CANDIDATE[name] for name in ("candidate_kind", "subject", "scope", "source", "statement")}
_PAGED = {"limit": 5, "pagination_token": "next", "timeout_ms": 100}
_ONE = {"memory_id": "m-1", "timeout_ms": 100}


def _request(action, /, **payload):
    return {"request_id": "r-1", "policy_context": context(action), "payload": payload}


def _brief_request(action, **payload):
    brief = {"actor_agent": "assistant", "acting_for_subject": SUBJECT, "requested_action": action}
    return {"request_id": "r-1", "policy_context": brief, "payload": payload}


REQUESTS = {
    "write": [
        _request("write", memory=MEMORY, merge_hint=HINT),
        _brief_request("write", candidate=CANDIDATE, merge_hint=HINT),
        *(
            _brief_request("write", **payload)
            for kind in get_args(MemoryType)
            for payload in (
                {"memory": {**_BARE_MEMORY, "type": kind, "content": CONTENT}},
                {"candidate": {**_BARE_CANDIDATE, "proposed_type": kind, "content": {"keywords": ["tea"]}}},
            )
        ),
    ],
    "write/batch": [
        _request("write", items=[{"memory": MEMORY, "merge_hint": HINT}, {"candidate": CANDIDATE}]),
    ],
    "search": [
        _request("search", query="tea", intent=INTENT, subject=SUBJECT, scope="user", types=["preference"], **_PAGED),
        _brief_request("search", query="tea"),
        _brief_request("search", intent={"query_text": "tea"}),
    ],
    "get": [_request("read", **_ONE)],
    "update": [_request("update", **_ONE, patch={"confidence": 0.5, "content": OPEN}, updated_at=TIME)],
    **{
        action: [_request(action, **_ONE, reason="asked", **{f"{action}d_at": TIME})]
        for action in ("expire", "revoke", "delete", "purge")
    },
    "audit/query": [
        _request("read", action="write", **texts("target_memory_id actor_id request_id correlation_id"), **_PAGED)
    ],
    "export": [_request("read", include_inactive=True, execution_mode="async", **_PAGED)],
    "sync": [_request("read", include_inactive=True, execution_mode="sync", cursor="c", **_PAGED)],
    "import": [_request("write", memories=[MEMORY], merge_hint=HINT, execution_mode="async", timeout_ms=100)],
    "tasks/get": [texts("request_id task_id")],
    "tasks/cancel": [texts("request_id task_id reason")],
    "initialize": [
        {
            "request_id": "r-1",
            "client": IMPLEMENTATION,
            "supported_versions": ["0.1.1", "0.1.0"],
            "preferred_version": "0.1.1",
            "requested_profiles": ["core-memory"],
            "transport_profile": "stateless_http",
            "requested_capabilities": PROTOCOL_CAPABILITIES,
            "runtime_capabilities": {
                "preferred_return_modes": ["raw"],
                "supported_profiles": ["core-memory"],
                "accepted_transport_profiles": ["stateless_http"],
                **_RUNTIME_FLAGS,
            },
        },
        {"request_id": "r-1", "client": texts("name version"), "protocol_version": "0.1.1"},
    ],
}

VIEW = {
    "memory": MEMORY,
    "return_mode": "masked",
    "consumable_text": "***",
    "redaction_info": {
        "policy_view": "masked",
        "masked_fields": ["content.statement"],
        "transformed_fields": ["content"],
        "summary_generated": False,
        **texts("reason_code explanation"),
    },
}
ERROR = {"code": "MGP_BACKEND_ERROR", "message": "It failed.", "details": {"retryable": False}}
_RESULT = {
    **VIEW,
    "score": 0.5,
    "score_kind": "backend_local",
    "retrieval_mode": "lexical",
    "matched_terms": ["tea"],
    **texts("backend_origin explanation"),
}
_FAILED_BACKEND = {"error_code": "MGP_BACKEND_ERROR", "retryable": True, **texts("backend message")}
_EVENT = {
    "timestamp": TIME,
    "actor": SUBJECT,
    "action": "write",
    "policy_context": context("write"),
    "decision": {"decision": "allow", "reason_code": "fine", "applied_rules": ["rule"], "return_mode": "raw"},
    "result_count": 1,
    "lineage_refs": ["link-1"],
    **texts("event_id request_id target_memory_id backend correlation_id"),
}


def _reply(**data):
    return {"request_id": "r-1", "status": "ok", "error": None, "data": data}


FAILURE = {"request_id": "r-1", "status": "error", "error": ERROR, "data": None}
REPLIES = {
    "write": _reply(**VIEW, resolution="created"),
    "write/batch": _reply(
        results=[{"status": "ok", **VIEW, "resolution": "created"}, {"status": "error", "error": ERROR}]
    ),
    "search": _reply(
        results=[_RESULT],
        effective_intent=INTENT,
        next_token="next",
        partial_failure={"failed_backends": [_FAILED_BACKEND]},
    ),
    "get": _reply(**VIEW),
    "update": _reply(**VIEW),
    **{action: _reply(memory_id="m-1", state=f"{action}d") for action in ("expire", "revoke", "delete")},
    "purge": _reply(memory_id="m-1", state="purged", purged_at=TIME, reason="asked"),
    "audit/query": _reply(events=[_EVENT], next_token="next"),
    "export": _reply(memories=[MEMORY], next_token="next"),
    "sync": _reply(memories=[MEMORY], next_token="next", cursor="c"),
    "import": _reply(memory_ids=["m-1"], written_count=1),
    "tasks/get": _reply(
        task={
            **texts("task_id request_id message"),
            **{"operation": "import", "status": "failed", "created_at": TIME, "updated_at": TIME},
            **{"progress": 1, "total": 2.5, "result": OPEN, "error": ERROR},
        }
    ),
    "initialize": _reply(
        chosen_version="0.1.1",
        supported_versions=["0.1.1"],
        minimum_supported_version="0.1.1",
        lifecycle_phase="ready",
        session_mode="stateless",
        transport_profile="stateless_http",
        protocol_capabilities=PROTOCOL_CAPABILITIES,
        negotiated_capabilities={
            "runtime_capabilities_received": True,
            "effective_return_modes": ["raw"],
            **_RUNTIME_FLAGS,
            **flags("delete purge"),
        },
        negotiated_profiles=["core-memory"],
        server_info=IMPLEMENTATION,
        discovery={"capabilities_uri": "/mgp/capabilities"},
        deprecation_warnings=["old"],
        session_id="s-1",
    ),
    "capabilities": {
        "protocol_capabilities": PROTOCOL_CAPABILITIES,
        "manifest": {
            **texts("adapter_name backend_kind"),
            "mgp_version": "0.1.1",
            "supported_memory_types": ["preference"],
            "supported_scopes": ["user"],
            "supported_candidate_kinds": ["assertion"],
            "default_prompt_view": "raw",
            "extension_namespaces": ["acme"],
            "capabilities": {
                "search_modes": ["lexical"],
                "score_kind": "backend_local",
                **flags("write update delete purge search native_ttl graph_relations checkpoint_pointer"),
                **flags("lineage_native partial_redaction conflict_detection_native dedupe_native merge_native"),
                **flags("retrieval_explanations prompt_view"),
            },
        },
    },
}
