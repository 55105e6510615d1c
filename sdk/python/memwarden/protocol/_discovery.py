"""What a gateway says of itself, and the optional handshake."""

from typing import Annotated, Literal, TypeAlias

from pydantic import ConfigDict, Field

from ._memory import CandidateKind, MemoryType, ReturnMode, Scope
from ._search import RetrievalMode, ScoreKind
from ._wire import Distinct, Omittable, OneOrMore, Text, WireModel, exactly_one_of

Version: TypeAlias = Annotated[str, Field(pattern=r"^v?[0-9]+\.[0-9]+(\.[0-9]+)?$")]
Namespace: TypeAlias = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$")]
Profile: TypeAlias = Literal["core-memory", "governance", "interop", "lifecycle"]
TransportProfile: TypeAlias = Literal["stateless_http", "streamable_http"]
SessionMode: TypeAlias = Literal["stateless", "stateful"]


class BackendCapabilities(WireModel):
    """The "native" flags describe the backend itself, not what the gateway adds."""

    search_modes: OneOrMore[RetrievalMode]
    score_kind: ScoreKind
    supports_write: bool
    supports_update: bool
    supports_delete: bool
    supports_purge: bool
    supports_search: bool
    supports_native_ttl: bool
    supports_graph_relations: bool
    supports_checkpoint_pointer: bool
    supports_lineage_native: bool
    supports_partial_redaction: bool
    supports_conflict_detection_native: bool
    supports_dedupe_native: bool
    supports_merge_native: bool
    supports_retrieval_explanations: bool
    supports_prompt_view: bool


class AdapterManifest(WireModel):
    adapter_name: Text
    backend_kind: Text
    mgp_version: Version
    supported_memory_types: OneOrMore[MemoryType]
    supported_scopes: OneOrMore[Scope]
    supported_candidate_kinds: OneOrMore[CandidateKind]
    capabilities: BackendCapabilities
    default_prompt_view: Omittable[ReturnMode] = None
    extension_namespaces: Omittable[Distinct[Namespace]] = None


class ProtocolCapabilities(WireModel):
    requires_initialize: bool
    transport_profiles: OneOrMore[TransportProfile]
    supported_profiles: OneOrMore[Profile]
    session_mode: SessionMode
    default_profile: Omittable[Profile] = None
    supports_discovery: bool
    supports_initialize: bool
    supports_runtime_capability_negotiation: bool
    supports_negotiated_capabilities: bool
    supports_stateless_http: bool
    supports_streamable_http: bool
    supports_sessions: bool
    supports_async_operations: bool
    supports_notifications: bool
    supports_subscriptions: bool
    supports_ping: bool


class Capabilities(WireModel):
    manifest: AdapterManifest
    protocol_capabilities: ProtocolCapabilities


class Implementation(WireModel):
    name: Text
    version: Text
    title: Omittable[Text] = None
    description: Omittable[Text] = None


class RuntimeCapabilities(WireModel):
    preferred_return_modes: Omittable[Distinct[ReturnMode]] = None
    supported_profiles: Omittable[Distinct[Profile]] = None
    accepted_transport_profiles: Omittable[Distinct[TransportProfile]] = None
    supports_consumable_text: Omittable[bool] = None
    supports_redaction_info: Omittable[bool] = None
    supports_mixed_return_modes: Omittable[bool] = None
    supports_partial_failure: Omittable[bool] = None
    supports_search_explanations: Omittable[bool] = None
    supports_prompt_view: Omittable[bool] = None
    supports_async_operations: Omittable[bool] = None
    supports_subscriptions: Omittable[bool] = None


class InitializeRequest(WireModel):
    model_config = ConfigDict(
        json_schema_extra={
            **exactly_one_of("protocol_version", "supported_versions"),
            "dependentRequired": {"preferred_version": ["supported_versions"]},
        }
    )

    request_id: Text
    client: Implementation
    protocol_version: Omittable[Version] = None
    supported_versions: Omittable[OneOrMore[Version]] = None
    preferred_version: Omittable[Version] = None
    requested_profiles: Omittable[Distinct[Profile]] = None
    transport_profile: Omittable[TransportProfile] = None
    requested_capabilities: Omittable[ProtocolCapabilities] = None
    runtime_capabilities: Omittable[RuntimeCapabilities] = None


class NegotiatedCapabilities(WireModel):
    runtime_capabilities_received: bool
    effective_return_modes: OneOrMore[ReturnMode]
    supports_consumable_text: bool
    supports_redaction_info: bool
    supports_mixed_return_modes: bool
    supports_partial_failure: bool
    supports_search_explanations: bool
    supports_prompt_view: bool
    supports_async_operations: bool
    supports_subscriptions: bool
    supports_delete: bool
    supports_purge: bool


class Discovery(WireModel):
    capabilities_uri: Omittable[Text] = None


class InitializeResult(WireModel):
    chosen_version: Version
    supported_versions: OneOrMore[Version]
    minimum_supported_version: Omittable[Version] = None
    lifecycle_phase: Literal["ready"]
    session_mode: SessionMode
    transport_profile: TransportProfile
    protocol_capabilities: ProtocolCapabilities
    negotiated_capabilities: NegotiatedCapabilities
    negotiated_profiles: Distinct[Profile]
    server_info: Implementation
    discovery: Omittable[Discovery] = None
    deprecation_warnings: Omittable[list[Text]] = None
    session_id: Omittable[Text] = None
