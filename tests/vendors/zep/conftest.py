import asyncio

import pytest

from memwarden_adapters import AdapterContext
from memwarden_adapters.vendors.zep import ZepAdapter
from memwarden_compliance.adapters._driver import Driver

from .fake import FakeZep


@pytest.fixture(autouse=True)
def _no_ambient_key(monkeypatch):
    for name in ("MGP_ZEP_API_KEY", "ZEP_API_KEY", "MGP_BACKEND_API_KEY", "MGP_BACKEND_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def fake():
    with FakeZep() as fake:
        yield fake


@pytest.fixture
def open_zep(tmp_path):
    return lambda **options: ZepAdapter.open(AdapterContext(data_dir=tmp_path, options=options))


@pytest.fixture
def drive(open_zep, fake):
    """Opens adapters over the fake, all on one event loop. They wait for nothing but what the adapter does."""
    drivers = []

    def drive(**options):
        drivers.append(Driver(open_zep(**{**fake.options, **options}), runner))
        drivers[-1].home = drivers[0].home
        return drivers[-1]

    with asyncio.Runner() as runner:
        yield drive
        for driver in drivers:
            driver.run(driver.adapter.close())
