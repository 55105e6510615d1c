"""Policy: which one is in force, and how it would decide a request."""

from typing import get_args

from starlette.responses import Response

from memwarden import MGPError
from memwarden.protocol import Json, MemoryType, Scope, Sensitivity
from memwarden.protocol._endpoint import Role
from memwarden.protocol._explaining import EXPLAIN, POLICY_STATUS, Finding, MemoryQuestion

from ...contract.problems import invalid
from ...policy.hook import EMBED_REMOTELY, TENANT_QUESTIONS
from ...typed_input import usual_action
from ..registry import Page
from ..visit import Visit

PAGE = Page(
    "policy",
    "Policy",
    icon="policy",
    order=70,
    roles=("reviewer", "admin"),
    is_tenant_wide=True,
    styles=("policy.css",),
    scripts=("policy.js",),
)

_LABELS = ("type", "scope", "sensitivity", "source_kind", "retention_policy", "creator")
_CHOICES = {
    "memory_questions": (*get_args(MemoryQuestion), EMBED_REMOTELY),
    "tenant_questions": TENANT_QUESTIONS,
    "roles": get_args(Role),
    "types": get_args(MemoryType),
    "scopes": get_args(Scope),
    "sensitivities": get_args(Sensitivity),
    "findings": get_args(Finding),
}


@PAGE.get("/policy")
async def policy(visit: Visit) -> Response:
    return await _shown(visit)


@PAGE.post("/policy")
async def explain(visit: Visit) -> Response:
    try:
        explanation = await visit.call(EXPLAIN, **_request(visit))
    except MGPError as error:
        return await _shown(visit, problem=error)
    return await _shown(visit, explanation)


async def _shown(visit: Visit, explanation: Json | None = None, problem: MGPError | None = None) -> Response:
    return visit.render(
        "policy.html",
        status=problem.status if problem else 200,
        problem=problem and problem.message.removeprefix("payload."),
        policy=explanation["policy"] if explanation else await visit.call(POLICY_STATUS),
        explanation=explanation,
        **_CHOICES,
    )


def _request(visit: Visit) -> Json:
    given = visit.filled_in
    question = given.get("question", "")
    labels: Json = {name: given[name] for name in _LABELS if name in given}
    if "owner" in given:
        labels["subject"] = {"kind": "user", "id": given["owner"]}
    caller = {
        "actor_agent": given.get("agent", ""),
        "acting_for_subject": {"kind": "user", "id": given.get("subject", "")},
        "requested_action": usual_action(question),
    }
    for line in filter(str.strip, given.get("context", "").splitlines()):
        name, sign, value = line.partition("=")
        if not sign:
            raise invalid("Policy context", "takes one name=value a line, such as data_zone=eu")
        caller[name.strip()] = value.strip()
    optional = {"memory_id": given.get("memory_id"), "labels": labels, "findings": visit.form.getlist("finding")}
    asked = {"question": question, "role": given.get("role"), "caller": caller}
    return asked | {name: value for name, value in optional.items() if value}
