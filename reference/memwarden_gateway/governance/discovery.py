"""Capabilities and the handshake. Neither touches a memory or names a subject, so neither is audited."""

from collections.abc import Iterable
from typing import get_args

from memwarden import UnsupportedCapabilityError, UnsupportedVersionError, __version__
from memwarden.protocol import (
    MGP_VERSION,
    AdapterManifest,
    BackendCapabilities,
    CandidateKind,
    Capabilities,
    Discovery,
    Implementation,
    InitializeRequest,
    InitializeResult,
    MemoryType,
    NegotiatedCapabilities,
    ProtocolCapabilities,
    RetrievalMode,
    ReturnMode,
    RuntimeCapabilities,
    Scope,
)
from memwarden_adapters.router import Router

from ..contract.problems import invalid
from .reading.matching import score_kind_of
from .reading.meaning.service import Meaning

SERVER_INFO = Implementation(name="memwarden", version=__version__, title="Memwarden")

_SERVED_VERSIONS = {"0.1.1": "0.1.1", "0.1.0": "0.1.0", "0.1": "0.1.1"}
_PROTOCOL = ProtocolCapabilities(
    requires_initialize=False,
    transport_profiles=["stateless_http"],
    supported_profiles=["core-memory", "governance", "interop", "lifecycle"],
    default_profile="core-memory",
    session_mode="stateless",
    supports_discovery=True,
    supports_initialize=True,
    supports_runtime_capability_negotiation=True,
    supports_negotiated_capabilities=True,
    supports_stateless_http=True,
    supports_streamable_http=False,
    supports_sessions=False,
    supports_async_operations=True,
    supports_notifications=False,
    supports_subscriptions=False,
    supports_ping=False,
)


def capabilities(router: Router, meaning: Meaning | None = None) -> Capabilities:
    backend = router.description
    graph: list[RetrievalMode] = ["graph"] if backend.has_graph else []
    by_meaning: list[RetrievalMode] = ["semantic", "hybrid"] if meaning and meaning.is_in_force else []
    own = [each.describe().retrieval_mode for each in router.members().values()]
    manifest = AdapterManifest(
        adapter_name=router.serving,
        backend_kind=backend.backend_kind,
        mgp_version=MGP_VERSION,
        supported_memory_types=list(get_args(MemoryType)),
        supported_scopes=list(get_args(Scope)),
        supported_candidate_kinds=list(get_args(CandidateKind)),
        default_prompt_view="raw",
        extension_namespaces=["mgp", "memwarden", *graph],
        capabilities=BackendCapabilities(
            search_modes=list(dict.fromkeys([*own, *by_meaning, *graph, "direct_lookup"])),
            score_kind=score_kind_of(backend),
            supports_write=True,
            supports_update=True,
            supports_delete=True,
            supports_purge=True,
            supports_search=True,
            supports_checkpoint_pointer=True,
            supports_partial_redaction=True,
            supports_retrieval_explanations=True,
            supports_prompt_view=True,
            supports_graph_relations=backend.has_graph,
            supports_native_ttl=False,
            supports_lineage_native=False,
            supports_conflict_detection_native=False,
            supports_dedupe_native=False,
            supports_merge_native=False,
        ),
    )
    return Capabilities(manifest=manifest, protocol_capabilities=_PROTOCOL)


def initialize(request: InitializeRequest) -> InitializeResult:
    version = _choose_version(request)
    runtime = request.runtime_capabilities or RuntimeCapabilities()
    _require_served("transport_profile", filter(None, [request.transport_profile]), _PROTOCOL.transport_profiles)
    _require_served("requested_profiles", request.requested_profiles or (), _PROTOCOL.supported_profiles)
    if request.requested_capabilities:
        _require_served("requested_capabilities", _features(request.requested_capabilities), _features(_PROTOCOL))
    if runtime.accepted_transport_profiles and "stateless_http" not in runtime.accepted_transport_profiles:
        _require_served("accepted_transport_profiles", runtime.accepted_transport_profiles, ())
    profiles = request.requested_profiles or _PROTOCOL.supported_profiles
    return InitializeResult(
        chosen_version=version,
        supported_versions=[MGP_VERSION],
        minimum_supported_version=MGP_VERSION,
        lifecycle_phase="ready",
        session_mode="stateless",
        transport_profile="stateless_http",
        protocol_capabilities=_PROTOCOL,
        negotiated_capabilities=_negotiate(runtime, request.runtime_capabilities is not None),
        negotiated_profiles=[name for name in profiles if name in (runtime.supported_profiles or profiles)],
        server_info=SERVER_INFO,
        discovery=Discovery(capabilities_uri="/mgp/capabilities"),
        deprecation_warnings=[],
    )


def _choose_version(request: InitializeRequest) -> str:
    offered = [version.removeprefix("v") for version in request.supported_versions or [request.protocol_version or ""]]
    if request.preferred_version:
        preferred = request.preferred_version.removeprefix("v")
        if preferred not in offered:
            raise invalid("preferred_version", "is not among supported_versions")
        offered.insert(0, preferred)
    for version in offered:
        if version in _SERVED_VERSIONS:
            return _SERVED_VERSIONS[version]
    raise UnsupportedVersionError(f"This gateway speaks MGP {MGP_VERSION}.", {"supported_versions": [MGP_VERSION]})


def _features(capabilities: ProtocolCapabilities) -> list[str]:
    flags = [name for name, value in capabilities.to_wire().items() if value is True]
    return [*flags, *capabilities.transport_profiles, *capabilities.supported_profiles, capabilities.session_mode]


def _require_served(field: str, wanted: Iterable[str], served: Iterable[str]) -> None:
    if missing := sorted(set(wanted) - set(served)):
        raise UnsupportedCapabilityError(f"{field}: {', '.join(missing)} not served.", {"unsupported": missing})


def _negotiate(runtime: RuntimeCapabilities, was_received: bool) -> NegotiatedCapabilities:
    flags = {
        name: getattr(_PROTOCOL, name, True) and getattr(runtime, name) is not False
        for name in RuntimeCapabilities.model_fields
        if name.startswith("supports_")
    }
    modes = get_args(ReturnMode)
    return NegotiatedCapabilities(
        **flags,
        supports_delete=True,
        supports_purge=True,
        runtime_capabilities_received=was_received,
        effective_return_modes=[mode for mode in modes if mode in (runtime.preferred_return_modes or modes)],
    )
