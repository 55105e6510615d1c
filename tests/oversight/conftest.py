"""The tests share gateways, and each has a tenant of its own."""

import shutil

import pytest

from ..support.servers import ThreadGateway

# It hides restricted memories from everybody, masks confidential ones, and keeps the hermit's out of sight.
POLICY = """
permit (principal, action, resource);
forbid (principal, action in [Action::"view_raw", Action::"view_summary"], resource)
when { resource.sensitivity == "confidential" };
forbid (
  principal,
  action in [Action::"view_raw", Action::"view_summary", Action::"view_masked", Action::"view_metadata"],
  resource
) when { resource.sensitivity == "restricted" || resource.subject_id == "hermit" };
forbid (principal, action == Action::"read_history", resource) when { resource.type == "profile" };
"""


@pytest.fixture(scope="package")
def gateway(tmp_path_factory, sqlite_template):
    data_dir = tmp_path_factory.mktemp("oversight")
    shutil.copy(sqlite_template, data_dir)
    (policy := data_dir / "policy.cedar").write_text(POLICY)
    gateway = ThreadGateway(data_dir, policy=policy)
    yield gateway
    gateway.stop()


@pytest.fixture
def ana(gateway, tenant):
    return gateway.agent("ana", tenant=tenant)


@pytest.fixture
def admin(gateway, tenant):
    return gateway.admin(tenant=tenant)
