"""The shape of each view. Which view a label gets is the gateway's policy, so another choice is skipped."""

from ..checklist import Checklist
from ..sandbox import Sandbox
from ..verdicts import Skipped, expect_equal
from ..wire import Json

check = Checklist("core", "views", "supports_write")


def _view_in_mode(box: Sandbox, sensitivity: str, mode: str) -> Json:
    memory = box.ana.memory(
        sensitivity=sensitivity, content={"statement": box.word, "place": "Porto"}, evidence_refs=["turn-1"]
    )
    reply = box.ana.call("write", memory=memory)
    if reply.is_ok:
        reply = box.ana.call("get", memory_id=memory["memory_id"])
    if reply.status == 403 or reply.data["return_mode"] != mode:
        raise Skipped(f"the gateway's policy does not show a {sensitivity} memory as {mode}")
    expect_equal("redaction_info.policy_view", (reply.data["redaction_info"] or {}).get("policy_view"), mode)
    return reply.data


@check()
def consumable_text_is_the_statement_or_else_the_summary(box: Sandbox) -> None:
    for content, text in (({"summary": "short", "statement": "long"}, "long"), ({"summary": "short"}, "short")):
        view = box.ana.call("get", memory_id=box.ana.write(type="profile", content=content)).data
        expect_equal("consumable_text", view["consumable_text"], text)


@check()
def a_masked_view_keeps_the_keys_and_hides_the_strings(box: Sandbox) -> None:
    content = _view_in_mode(box, "confidential", "masked")["memory"]["content"]
    expect_equal("content", content, {"statement": "***", "place": "***"})


@check()
def a_metadata_view_names_only_the_type(box: Sandbox) -> None:
    view = _view_in_mode(box, "restricted", "metadata_only")
    texts = [view["memory"]["content"].get("statement"), view["consumable_text"]]
    expect_equal("statement and consumable_text", texts, ["semantic_fact metadata only"] * 2)
    expect_equal("evidence_refs", view["memory"].get("evidence_refs", []), [])
