"""Export, import and sync run in the background."""

from typing import Any

from ..checklist import Checklist
from ..sandbox import Sandbox, ids_of
from ..verdicts import expect, expect_equal
from ..wire import Json

check = Checklist("interop", "tasks", "supports_write", "supports_async_operations")


def completed(box: Sandbox, operation: str, **payload: Any) -> Json:
    """Runs a task for ana, and judges its result as the reply that it stands for."""
    task = box.ana.start_task(operation, **payload)
    ended = box.finished(task["task_id"])
    expect_equal("the new task's operation and status", [task["operation"], task["status"]], [operation, "pending"])
    expect_equal("the task's status and error", [ended["status"], ended["error"]], ["completed", None])
    as_reply = {"request_id": ended["request_id"], "status": "ok", "error": None, "data": ended["result"]}
    box.wire.validate(f"The result of an async {operation}", as_reply, f"{operation}.response")
    expect("task" not in ended["result"], "a result", "another task")
    return ended


@check()
def an_async_export_or_sync_ends_with_a_page(box: Sandbox) -> None:
    memory_id = box.ana.write()
    for operation in ("export", "sync"):
        pages = box.ana.pages(operation, completed(box, operation, limit=1000)["result"], limit=1000)
        expect_equal(f"the ids in the result of {operation}", ids_of(box.ours(pages)), [memory_id])


@check()
def an_async_import_stores_its_memories(box: Sandbox) -> None:
    memory = box.ana.memory()
    result = completed(box, "import", memories=[memory])["result"]
    expect_equal("the result", result, {"memory_ids": [memory["memory_id"]], "written_count": 1})
    expect_equal("content", box.ana.get(memory["memory_id"])["content"], memory["content"])


@check()
def a_cancelled_task_stays_cancelled(box: Sandbox) -> None:
    task_id = box.ana.start_task("import", memories=[box.ana.memory()])["task_id"]
    answered = box.task_call("cancel", task_id).data["task"]["status"]
    ended = box.finished(task_id)["status"]
    # A quick gateway may finish before the cancellation arrives.
    expect(answered in ("cancelled", "completed"), "cancel to answer cancelled or completed", answered)
    expect_equal("the status at the next poll", ended, answered)


@check()
def cancelling_a_finished_task_leaves_it_as_it_is(box: Sandbox) -> None:
    task = completed(box, "import", memories=[box.ana.memory()])
    after = box.task_call("cancel", task["task_id"]).data["task"]
    expect_equal("status and result", [after["status"], after["result"]], ["completed", task["result"]])


@check()
def an_unknown_task_is_not_found(box: Sandbox) -> None:
    for verb in ("get", "cancel"):
        box.task_call(verb, box.new_id("absent")).expect_error("MGP_TASK_NOT_FOUND")
