"""Hidden means hidden everywhere."""

import secrets
from collections.abc import Iterator

from ...checklist import Checklist
from ...sandbox import Sandbox, time_text
from ...verdicts import expect, expect_equal, expect_without
from ...wire import Json
from ..tasks import completed

check = Checklist("governance", "hiding")


def _labelled(box: Sandbox) -> Iterator[tuple[Json, str]]:
    """A salary under each hiding label, as text, number, keyword, evidence and extension."""
    for sensitivity in ("confidential", "restricted"):
        figure = str(10**14 + secrets.randbelow(9 * 10**14))
        content = {"statement": f"{box.word} earns {figure}", "fact_value": int(figure), "keywords": [figure]}
        evidence = [{"kind": "document_excerpt", "ref": "payslip", "excerpt": figure}]
        extensions = {"compliance:salary": figure}
        yield box.ana.memory(sensitivity=sensitivity, content=content, evidence=evidence, extensions=extensions), figure


@check()
def a_hidden_figure_is_in_no_field_of_get_or_search(box: Sandbox) -> None:
    for memory, figure in _labelled(box):
        memory_id = box.ana.store(memory)
        for reply in (box.ana.call("get", memory_id=memory_id), box.ana.search()):
            reply.expect_status(200)
            reply.expect_without(figure, f"the {memory['sensitivity']} figure")


@check()
def a_hidden_figure_is_in_no_reply_to_a_change(box: Sandbox) -> None:
    for memory, figure in _labelled(box):
        memory_id = box.ana.store(memory)
        repeat = box.ana.memory(memory_id=memory_id)
        for reply in (
            box.ana.call("write", memory=repeat),
            box.ana.call("write", memory=repeat, merge_hint={"strategy": "dedupe"}),
            box.ana.call("update", memory_id=memory_id, patch={"confidence": 0.5}),
        ):
            reply.expect_without(figure, f"the {memory['sensitivity']} figure")


@check("interop", "supports_async_operations")
def a_hidden_figure_is_in_no_export_sync_or_task_result(box: Sandbox) -> None:
    labelled = list(_labelled(box))
    for memory, _ in labelled:
        box.ana.store(memory)
    lists = {operation: box.ana.listed(operation) for operation in ("export", "sync")}
    lists["an async export"] = box.ours([completed(box, "export", limit=1000)["result"]])
    for source, memories in lists.items():
        for _, figure in labelled:
            expect_without(source, memories, figure, "a hidden figure")
        # A policy may leave the restricted one out altogether.
        expect(memories, f"a redacted memory in {source}", memories)


@check()
def masking_keeps_a_memory_valid(box: Sandbox) -> None:
    content = {"statement": box.word, "keywords": ["pay", "rise"], "valid_from": time_text(-1)}
    memory_id = box.ana.write(type="relationship", sensitivity="confidential", content=content)
    box.ana.call("get", memory_id=memory_id).expect_status(200)


@check("supports_update")
def an_agent_cannot_lower_a_label(box: Sandbox) -> None:
    memory_id = box.ana.write(sensitivity="restricted")
    box.ana.call("update", memory_id=memory_id, patch={"sensitivity": "public"}).expect_refusal()
    box.ana.call(
        "write", memory=box.ana.memory(memory_id=memory_id, sensitivity="public"), merge_hint={"strategy": "merge"}
    )
    expect_equal("sensitivity", box.ana.get(memory_id).get("sensitivity"), "restricted")


@check("lifecycle", "supports_delete")
def an_ended_memory_shows_no_text(box: Sandbox) -> None:
    for operation in ("expire", "revoke", "delete"):
        memory_id = box.ana.write()
        box.ana.change(operation, memory_id)
        box.ana.call("get", memory_id=memory_id).expect_without(box.word, f"the text after {operation}")


@check("interop")
def a_redacted_view_cannot_be_imported_over_the_real_text(box: Sandbox) -> None:
    view = box.ana.get(box.ana.write(sensitivity="confidential"))
    box.ana.call("import", memories=[view], merge_hint={"strategy": "upsert"}).expect_refusal()
