"""A writer that stalls until cleanup has given up on its record, which then reaches the backend."""

from .books import Books


def test_it_takes_its_record_back_even_if_the_ledger_is_down(start_gateway, monkeypatch):
    gateway = start_gateway(adapter="file")
    services, books = gateway.gateway.services, Books(gateway.data_dir)
    backend = services.router.adapter(services.router.serving)
    add = backend.add

    async def fail(*_):
        raise services.ledger.database.Error

    async def add_late(records):
        gateway.clock.advance(61)
        await services.content.reconcile()
        assert not books.unfinished()
        monkeypatch.setattr(services.ledger.database, "_begin", fail)
        return await add(records)

    monkeypatch.setattr(backend, "add", add_late)
    reply = gateway.agent().write("zymurgitis")
    assert (reply.status, reply.error["details"]["backend"]) == (502, "ledger")
    assert not books.records_holding("zymurgitis")
