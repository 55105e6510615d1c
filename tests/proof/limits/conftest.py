import pytest

from ...console.visitors import Visitor
from ...support.servers import ProcessGateway
from .processes import BODY_BYTES, REQUESTS, capped


def _serving(folder, *flags):
    gateway = ProcessGateway(folder / "data", *flags, command=capped())
    yield gateway
    survived = gateway.process.poll() is None
    gateway.stop()
    assert survived and gateway.process.returncode == 0 and "Traceback" not in "".join(gateway.log), gateway.log[-5:]


@pytest.fixture(scope="package")
def usual(tmp_path_factory):
    """A capped process with the default limits."""
    yield from _serving(tmp_path_factory.mktemp("usual"))


@pytest.fixture(scope="package")
def narrow(tmp_path_factory):
    """One whose limits are cheap to reach."""
    flags = "--max-body-bytes", str(BODY_BYTES), "--max-requests", str(REQUESTS)
    yield from _serving(tmp_path_factory.mktemp("narrow"), *flags)


@pytest.fixture(scope="package")
def impatient(tmp_path_factory):
    yield from _serving(tmp_path_factory.mktemp("impatient"), "--client-timeout-seconds", "0.5")


@pytest.fixture(scope="package")
def cookie(narrow):
    """The header of an admin's session in the console."""
    with (visitor := Visitor(narrow)).http:
        assert visitor.sign_in(key=narrow.admin_key).status_code == 303
        return {"Cookie": "; ".join(f"{name}={value}" for name, value in visitor.http.cookies.items())}
