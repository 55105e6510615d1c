import pytest

from .visitors import Document, text_of


@pytest.fixture
def agent(site, tenant):
    return site.agent(tenant=tenant)


def hold(agent, operation, **payload):
    return agent.call("ext/review/submit", operation=operation, payload=payload).data["review_id"]


def hold_update(agent, before="Ana likes green tea", after="Ana likes black tea", **fields):
    memory_id = agent.write(before, **fields).id
    return memory_id, hold(agent, "update", memory_id=memory_id, patch={"content": {"statement": after}})


def outcome(agent, review_id):
    review = agent.call("ext/review/get", review_id=review_id).data["review"]
    return review["status"], review.get("decision_reason")


def test_the_diff_marks_the_words_and_a_decided_request_moves_to_its_list(agent, sign_in):
    visitor = sign_in("reviewer")
    assert "Nothing is waiting" in visitor.read("/review")
    memory_id, review_id = hold_update(agent)
    assert memory_id in visitor.read("/review")
    page = visitor.get("/review/show", id=review_id).text
    assert "Ana likes <del>green</del> tea" in page and "Ana likes <ins>black</ins> tea" in page
    assert "Nothing is waiting" in text_of(visitor.post(f"/review/reject?id={review_id}", reason="Not so"))
    assert "Not so" in visitor.read("/review", status="rejected")
    assert "Not so" in visitor.read("/review/show", id=review_id)
    assert "already been rejected" in text_of(visitor.post(f"/review/approve?id={review_id}"))


def test_masked_content_is_neither_shown_nor_edited_until_revealed(site, tenant, agent, sign_in):
    memory_id, review_id = hold_update(agent, sensitivity="confidential")
    visitor = sign_in("reviewer")
    masked = visitor.get("/review/show", id=review_id)
    assert "is masked" in masked.text and " tea" not in masked.text and "***" not in masked.text
    assert not Document(masked.text).values("textarea", "name")
    assert "<ins>black</ins>" in visitor.post(f"/review/show?id={review_id}", reveal="yes").text
    looks = [each for each in site.admin(tenant=tenant).entries() if each["operation"] == "ext/review/get"]
    seen = [(each["event"]["policy_context"].get("task_type"), each["disclosed"][memory_id]) for each in looks]
    assert seen == [(None, "masked"), ("reveal", "raw")]


@pytest.mark.parametrize(
    ("patch", "problem"), [("{", "is not JSON"), ("[]", "must be a JSON object"), ('{"confidence": 7}', "confidence")]
)
def test_a_bad_edit_is_explained_and_what_was_typed_is_kept(agent, sign_in, patch, problem):
    _, review_id = hold_update(agent)
    refused = sign_in().post(f"/review/approve?id={review_id}", dialog="edit", statement="My wording", patch=patch)
    assert refused.status_code == 400 and problem in text_of(refused) and "My wording" in text_of(refused)
    assert outcome(agent, review_id) == ("pending", None)


def test_a_rejection_needs_a_reason_and_a_stale_request_cannot_be_approved(agent, sign_in):
    memory_id, review_id = hold_update(agent)
    visitor = sign_in()
    assert "is required" in text_of(visitor.post(f"/review/reject?id={review_id}", reason=" "))
    assert agent.patch(memory_id, confidence=0.5).data
    page = visitor.get("/review/show", id=review_id)
    assert "It cannot be approved" in page.text and Document(page.text).values("button", "data-key") == ["r"]


def test_a_queue_is_worked_through_by_keyboard(agent, browse):
    (approved, first), (edited, second) = hold_update(agent), hold_update(agent, sensitivity="confidential")
    third = hold(agent, "write", memory=agent.memory("Ana is a cat"))
    fourth = hold(agent, "purge", memory_id=(purged := agent.write().id))
    tab = browse("/review", "reviewer")

    def press(key, leading_to):
        with tab.expect_navigation():
            tab.keyboard.press(key)
        assert leading_to in tab.url

    for key in "jjk":
        tab.keyboard.press(key)
    press("Enter", first)
    press("j", second)
    press("k", first)
    press("a", second)
    press("v", second)
    tab.keyboard.press("e")
    tab.keyboard.press("Control+a")
    tab.keyboard.type("Ana drinks jasmine tea, rarely")
    press("Control+Enter", third)
    tab.keyboard.press("r")
    tab.keyboard.type("a joke")
    press("Enter", fourth)
    tab.keyboard.press("a")
    assert tab.get_by_role("heading", name="Purge this memory for good?").is_visible() and agent.get(purged).data
    press("Enter", "/review")
    assert tab.get_by_text("Nothing is waiting").is_visible()

    assert agent.get(approved).memory["content"]["statement"] == "Ana likes black tea"
    assert agent.gateway.admin(tenant=agent.context["tenant_id"]).get(edited).data["consumable_text"].endswith("rarely")
    assert outcome(agent, third) == ("rejected", "a joke")
    assert agent.get(purged).status == 404
