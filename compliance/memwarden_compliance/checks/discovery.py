"""Agreeing on a version and on capabilities."""

from typing import Any

from ..checklist import Checklist
from ..sandbox import Sandbox
from ..verdicts import Skipped, expect, expect_equal
from ..wire import Reply

check = Checklist("core", "discovery", "supports_initialize")

_VERSIONS = ["0.1.1", "0.1.0"]


def _initialize(box: Sandbox, versions: list[str], **fields: Any) -> Reply:
    client = {"name": "memwarden-compliance", "version": "1.0"}
    body = {"request_id": box.new_id("request"), "client": client, "supported_versions": versions, **fields}
    return box.post("initialize", body, box.ana.tenant)


@check()
def initialize_chooses_a_version_that_both_sides_speak(box: Sandbox) -> None:
    chosen = _initialize(box, ["99.0.0", *_VERSIONS]).data["chosen_version"]
    expect(chosen.removeprefix("v") in _VERSIONS, f"chosen_version to be one of {_VERSIONS}", chosen)


@check()
def no_version_in_common_is_refused(box: Sandbox) -> None:
    _initialize(box, ["99.0.0"]).expect_error("MGP_UNSUPPORTED_VERSION")


@check()
def a_transport_that_is_not_served_is_refused(box: Sandbox) -> None:
    served = box.capabilities["protocol_capabilities"]["transport_profiles"]
    if not (others := [name for name in ("stateless_http", "streamable_http") if name not in served]):
        raise Skipped("the gateway serves every transport")
    _initialize(box, _VERSIONS, transport_profile=others[0]).expect_error("MGP_UNSUPPORTED_CAPABILITY")


@check("supports_runtime_capability_negotiation")
def negotiation_respects_what_the_runtime_supports(box: Sandbox) -> None:
    runtime = {"supports_search_explanations": False, "preferred_return_modes": ["masked", "raw"]}
    agreed = _initialize(box, _VERSIONS, runtime_capabilities=runtime).data["negotiated_capabilities"]
    expect_equal("runtime_capabilities_received", agreed["runtime_capabilities_received"], True)
    expect_equal("supports_search_explanations", agreed["supports_search_explanations"], False)
    expect_equal("effective_return_modes", agreed["effective_return_modes"], ["raw", "masked"])
