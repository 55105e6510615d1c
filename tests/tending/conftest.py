"""One gateway for all of these tests, and a tenant for each."""

import shutil
from uuid import uuid4

import pytest

from memwarden_gateway.policy.cedar import shipped_policy

from ..support.servers import ThreadGateway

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
    shutil.copy(sqlite_template, folder)
    (policy := folder / "policy.cedar").write_text(shipped_policy("default") + RULES)
    gateway = ThreadGateway(folder, policy=policy, consolidate_every=0)
    yield gateway
    problems = gateway.chain_problems()
    gateway.stop()
    assert not problems


@pytest.fixture
def tenant():
    return uuid4().hex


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
