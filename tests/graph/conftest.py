import pytest

from memwarden_gateway.policy.cedar import DEFAULT_POLICY


@pytest.fixture
def gateway(start_gateway, tmp_path):
    """Its policy also denies any view of what came from a tool."""
    policy = tmp_path / "policy.cedar"
    policy.write_text(
        DEFAULT_POLICY
        + """forbid (principal, action in [Action::"view_raw", Action::"view_summary", Action::"view_masked",
             Action::"view_metadata"], resource) when { resource.source_kind == "tool" };"""
    )
    return start_gateway(adapter="graph", policy=policy)
