import pytest

from memwarden_gateway.backends import planning

from .helpers import THREE, Service, settings_in


@pytest.fixture(autouse=True)
def _service_adapter(monkeypatch):
    load = planning.load_adapter
    monkeypatch.setattr(planning, "load_adapter", lambda name: Service if name == "service" else load(name))


@pytest.fixture
def start_router(start_gateway):
    return lambda text=THREE, **more: start_gateway(**settings_in(text), **more)


@pytest.fixture
def gateway(start_router):
    return start_router()
