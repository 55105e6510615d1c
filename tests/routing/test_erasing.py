"""Each backend's own reach, while another is down."""

from ..erasure.helpers import erase, reaches
from ..support.servers import eventually
from .helpers import Service, members, prefer


def test_a_backend_that_is_down_holds_up_only_its_own_part(gateway, ana, admin):
    prefer(ana, "Ana likes quokkas")
    ana.write("Ana keeps quokkas", sensitivity="restricted")
    one, two = (members(gateway)[name] for name in ("one", "two"))
    two.state = "down"
    expected = {"ledger": "bytes_gone", "local": "bytes_gone", "one": "deleted_at_backend", "two": "pending"}
    assert erase(admin, "ana").data["status"] == "pending"
    eventually(lambda: reaches(erase(admin, "ana").data) == expected)
    assert (gateway.files_holding("quokkas"), one.holds("quokkas"), two.holds("quokkas")) == ([], False, True)
    two.state = "up"
    gateway.clock.advance(120)
    eventually(lambda: erase(admin, "ana").data["status"] == "complete")
    assert not two.holds("quokkas")
    last = erase(admin, "ana").data["backends"][-1]
    assert last == {"backend": "two", "reach": "deleted_at_backend", "detail": "Deleted. It keeps logs."}


def test_a_missed_scrub_is_made_up_before_bytes_are_called_gone(gateway, ana, admin, monkeypatch):
    async def fail(_):
        raise OSError

    prefer(ana, "Ana likes quokkas")
    two = members(gateway)["two"]
    two.erasure = "bytes_gone"
    with monkeypatch.context() as patch:
        patch.setattr(Service, "scrub", fail)
        eventually(lambda: reaches(erase(admin, "ana").data)["local"] == "bytes_gone")
        assert (reaches(erase(admin, "ana").data)["two"], two.scrubs) == ("pending", 0)
    eventually(lambda: reaches(erase(admin, "ana").data)["two"] == "bytes_gone")
    assert two.scrubs
