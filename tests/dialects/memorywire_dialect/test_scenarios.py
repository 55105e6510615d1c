"""The sixteen scenarios that memorywire asks of a store, through its own client."""

import pytest
from memorywire import MemoryType, models
from memorywire.store.base import Capability, MemoryStore

from ...console.visitors import text_of
from .wire import DAY, contents

pytestmark = pytest.mark.anyio


async def test_two_words_find_the_sentence_that_holds_them(memory):
    await memory.remember("Ana keeps bees on the roof")
    await memory.remember("The lift is broken")
    assert contents(await memory.recall("roof bees")) == ["Ana keeps bees on the roof"]


async def test_a_user_id_hides_other_users(memory):
    await memory.remember("Likes green tea", user_id="ana")
    await memory.remember("Likes black tea", user_id="bo")
    await memory.remember("Tea is in the cupboard")
    assert contents(await memory.recall("tea", user_id="ana")) == ["Likes green tea"]
    assert len(await memory.recall("tea")) == 3


async def test_types_filter_and_words_are_stemmed(memory):
    await memory.remember("Tax is due in April")
    await memory.remember("A meeting about taxes", type=MemoryType.EPISODIC)
    assert contents(await memory.recall("meeting taxes", types=[MemoryType.SEMANTIC])) == ["Tax is due in April"]


async def test_a_hit_has_score_type_content_and_store(memory):
    written = await memory.remember("Ana rows", metadata={"sport": {"boat": "single"}})
    (hit,) = await memory.recall("rows")
    assert (hit.id, hit.score, hit.type, hit.content) == (written.id, 1 / 60, MemoryType.SEMANTIC, "Ana rows")
    assert (hit.source_store, hit.metadata) == ("memwarden", {"sport": {"boat": "single"}})


async def test_ten_similar_rows_fill_k(memory):
    for number in range(10):
        await memory.remember(f"Parcel {number} arrived")
    assert [len(await memory.recall("parcel")), len(await memory.recall("parcel", k=7))] == [5, 7]


@pytest.fixture
async def old_and_new(memory, gateway):
    await memory.remember("Old address")
    gateway.clock.advance(365 * DAY)
    await memory.remember("New address")


async def test_freshness_hides_an_old_row(memory, old_and_new):
    assert contents(await memory.recall("address", fresher_than_days=30)) == ["New address"]
    assert len(await memory.recall("address", fresher_than_days=10**12)) == 2


async def test_expiry_by_age_removes_an_old_row(memory, old_and_new):
    assert (await memory.expire({"older_than_days": 180})).matched_count == 1
    assert contents(await memory.recall("address")) == ["New address"]


async def test_forget_needs_ids_or_a_filter(store):
    with pytest.raises(ValueError, match="ids or a filter"):
        await store.forget(models.ForgetRequest(agent_id="assistant", user_id="ana", ids=[], filter={}))


@pytest.mark.parametrize("policy", [None, {}])
async def test_expire_needs_a_policy(store, policy):
    with pytest.raises(ValueError, match="policy"):
        await store.expire(models.ExpireRequest(agent_id="assistant", policy=policy))


async def test_forgotten_ids_leave_recall(memory):
    gone, _ = await memory.remember("Plan one", user_id="ana"), await memory.remember("Plan two")
    assert (await memory.forget(ids=[gone.id])).forgotten_ids == [gone.id]
    assert contents(await memory.recall("plan")) == ["Plan two"]


async def test_one_row_survives_keep_canonical(memory):
    ids = [(await memory.remember(f"{name} is a client")).id for name in ("Acme", "ACME Ltd", "Acme Inc")]
    assert (await memory.merge(ids[0], ids[1:])).merged_count == 2
    assert contents(await memory.recall("client")) == ["Acme is a client"]


async def test_a_staged_write_is_pending_and_invisible_until_approved(memory, admin, reviewer):
    staged = await memory.remember("Allergic to peanuts", user_id="ana", approval_required=True)
    assert (staged.pending_approval, staged.stores, await memory.recall("peanuts")) == (True, [], [])
    (review,) = admin.call("ext/review/list").data["reviews"]
    page = reviewer.http.get(staged.approval_url)
    assert staged.approval_url.startswith(reviewer.url) and "Allergic to peanuts" in text_of(page)
    assert admin.call("ext/review/approve", review_id=review["review_id"]).data["status"] == "approved"
    assert [hit.id for hit in await memory.recall("peanuts")] == [staged.id]


def test_capabilities_are_a_set_of_known_names(store):
    known = {value for name, value in vars(Capability).items() if name.isupper()}
    assert type(store.capabilities) is set and store.capabilities == known - {"vector"}


async def test_health_has_a_status(memory):
    assert (await memory.health())["stores"] == [{"status": "ok", "backend": "memwarden"}]


def test_it_is_a_memory_store(store):
    assert isinstance(store, MemoryStore)
