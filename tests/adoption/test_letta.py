"""Adoption from a real Letta server, whose owners are agents."""

import pytest

from ..support.postgres import sql
from ..vendors.letta.conftest import embedder, letta, owner, plain_options  # noqa: F401
from ..vendors.letta.test_real_server import new_agent, their_archive  # noqa: F401
from .life import RECORDS, live_through

pytestmark = pytest.mark.vendors


def test_letta(start_gateway, letta, plain_options, owner, their_archive):  # noqa: F811
    agents = {name: new_agent(owner) for name in set(RECORDS.values())}
    for name, agent in agents.items():
        their_archive(*(text for text in RECORDS if RECORDS[text] == name), name=name, agent=agent)
    gateway = start_gateway(adapter="letta", backends={"letta": plain_options})
    live_through(gateway, lambda: {text for (text,) in sql(letta.dsn, "SELECT text FROM archival_passages")}, agents)
