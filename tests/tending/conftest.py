"""One gateway for all of these tests, and a tenant for each."""

import pytest

from memwarden_gateway.policy.cedar import shipped_policy

from ..support.servers import shared_gateway

RULES = """
@id("interns-propose")
forbid (principal, action in [Action::"update", Action::"delete", Action::"expire"], resource)
when { principal == Agent::"intern" };
permit (principal, action == Action::"propose", resource) when { principal == Agent::"intern" };

forbid (principal, action == Action::"delete", resource) when { principal == Agent::"editor" };

forbid (principal, action == Action::"view_raw", resource)
when { principal == Agent::"outsider" && resource.type == "profile" };
"""


@pytest.fixture(scope="package")
def gateway(tmp_path_factory, sqlite_template):
    folder = tmp_path_factory.mktemp("tending")
    (policy := folder / "policy.cedar").write_text(shipped_policy("default") + RULES)
    with shared_gateway(folder, sqlite_template, policy=policy, consolidate_every=0) as gateway:
        yield gateway


@pytest.fixture
def agent(gateway, tenant):
    return lambda subject="ana", **context: gateway.agent(subject, tenant=tenant, **context)


@pytest.fixture
def ana(agent):
    return agent("ana")


@pytest.fixture
def bo(agent):
    return agent("bo")


@pytest.fixture
def admin(gateway, tenant):
    return gateway.admin(tenant=tenant)
