import pytest
from memorywire import Memory

from ...console.visitors import Visitor
from ...support.servers import shared_gateway
from .wire import Wire, store_for


@pytest.fixture(scope="package")
def gateway(tmp_path_factory, sqlite_template):
    with shared_gateway(tmp_path_factory.mktemp("data"), sqlite_template, mcp_tools="memorywire") as gateway:
        yield gateway


@pytest.fixture
def wire(gateway, tenant):
    return Wire(gateway, tenant)


@pytest.fixture
def store(gateway, tenant):
    return store_for(gateway, tenant)


@pytest.fixture
def memory(store):
    return Memory("assistant", stores=[store])


@pytest.fixture
def ana(gateway, tenant):
    """The same agent, through MGP."""
    return gateway.agent("ana", tenant=tenant)


@pytest.fixture
def admin(gateway, tenant):
    return gateway.admin(tenant=tenant)


@pytest.fixture
def reviewer(gateway, tenant):
    """Signed in to the console."""
    visitor = Visitor(gateway)
    visitor.sign_in(key=gateway.key("reviewer", tenant))
    yield visitor
    visitor.http.close()
