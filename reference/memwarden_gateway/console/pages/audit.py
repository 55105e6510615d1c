"""Audit: the log, newest first, with filters, a live view and exports."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from starlette.responses import Response

from memwarden import MemoryNotFoundError
from memwarden.protocol import Action, Json
from memwarden.protocol._audit import Verdict
from memwarden.protocol._endpoints import AUDIT_TAIL
from memwarden.protocol._proof import AUDIT_EXPORT

from ... import export_files, typed_input
from ...contract.problems import invalid
from ...governance.oversight.audit.queries import is_read_of_log
from ..long_replies import JSON_LINES, LARGEST_PAGE, pages, streamed, while_wanted
from ..registry import Page
from ..spreadsheet import BYTE_ORDER_MARK, csv_rows
from ..visit import Visit

PAGE = Page(
    "audit",
    "Audit",
    icon="audit",
    order=50,
    roles=("auditor", "reviewer", "admin"),
    styles=("audit.css",),
    scripts=("audit.js",),
)

_PAGE_SIZE = 50
# More than a page, since the viewer's own reads of the log are then left out.
_FETCHED = 200
# Under the minute after which proxies commonly give up.
_WAIT_SECONDS = 50
_FILTERS = {
    "action": "action",
    "decision": "decision",
    "agent": "actor_id",
    "memory": "target_memory_id",
    "request": "request_id",
}
_COLUMNS: dict[str, Callable[[Json], object]] = {
    "sequence": lambda entry: entry["sequence"],
    "time": lambda entry: entry["event"]["timestamp"],
    "operation": lambda entry: entry["operation"],
    "action": lambda entry: entry["event"]["action"],
    "decision": lambda entry: entry["event"]["decision"]["decision"],
    "reason_code": lambda entry: entry["event"]["decision"]["reason_code"],
    "role": lambda entry: entry["role"],
    "credential": lambda entry: entry.get("credential"),
    "agent": lambda entry: entry["event"]["actor"]["id"],
    "subject_kind": lambda entry: entry["event"]["policy_context"]["acting_for_subject"]["kind"],
    "subject": lambda entry: entry["event"]["policy_context"]["acting_for_subject"]["id"],
    "target": lambda entry: entry["event"]["target_memory_id"],
    "result_count": lambda entry: entry["event"].get("result_count"),
    "disclosed": lambda entry: "\n".join(f"{name} ({mode})" for name, mode in entry["disclosed"].items()),
    "reason": lambda entry: entry.get("reason"),
    "request_id": lambda entry: entry["event"]["request_id"],
    "policy_version": lambda entry: entry["policy_version"],
}


@PAGE.get("/audit")
async def log(visit: Visit) -> Response:
    filters, fetched = _filters(visit), min(_FETCHED, visit.settings.max_page_size)
    tail = await visit.call(AUDIT_TAIL, **filters, limit=fetched, before=_number(visit, "before"))
    entries = _newest_first(visit, tail)
    if len(entries) > _PAGE_SIZE:
        older = entries[_PAGE_SIZE - 1]["sequence"]
    else:
        older = tail["entries"][0]["sequence"] if len(tail["entries"]) == fetched else None
    return visit.render(
        "audit.html",
        entries=entries[:_PAGE_SIZE],
        older=older,
        cursor=tail["cursor"],
        asked={name: value for name, value in visit.query.items() if value and name != "before"},
        is_filtered=len(filters) > 1,
        actions=get_args(Action),
        decisions=get_args(Verdict),
    )


@PAGE.get("/audit/news")
async def news(visit: Visit) -> Response:
    """The rows that follow a cursor. It waits for them, since each call is an event too."""
    ask = partial(visit.call, AUDIT_TAIL, **_filters(visit), limit=_FETCHED)
    after = _number(visit, "after")
    tail = await while_wanted(visit, ask(after=after, wait_seconds=None if after is None else _WAIT_SECONDS))
    if tail is None:
        return Response(status_code=204)
    # A log that grows faster than it is followed is shown from its end again.
    if has_skipped := "next_token" in tail:
        tail = await ask()
    entries = _newest_first(visit, tail)
    return visit.render("audit_news.html", entries=entries, cursor=tail["cursor"], has_skipped=has_skipped)


@PAGE.get("/audit/event")
async def event(visit: Visit) -> Response:
    sequence = _number(visit, "sequence") or 0
    entries = (await visit.call(AUDIT_TAIL, in_full=True, before=sequence + 1, limit=1))["entries"]
    if not entries or entries[0]["sequence"] != sequence:
        raise MemoryNotFoundError(f"This log has no event {sequence}.", {"reason": "not_found"})
    return visit.render("audit_event.html", entry=entries[0])


@PAGE.get("/audit/events.csv")
async def as_csv(visit: Visit) -> Response:
    found = pages(partial(visit.call, AUDIT_TAIL, **_filters(visit), after=0, limit=LARGEST_PAGE))
    chunks = (csv_rows(map(_cells, page["entries"])) async for page in found)
    return await streamed(visit, "audit-events.csv", "text/csv", BYTE_ORDER_MARK + csv_rows([_COLUMNS]), chunks)


@PAGE.get("/audit/events.jsonl")
async def as_json_lines(visit: Visit) -> Response:
    found = pages(partial(visit.call, AUDIT_TAIL, **_filters(visit), after=0, limit=LARGEST_PAGE))
    chunks = (export_files.audit_lines(page["entries"]) async for page in found)
    return await streamed(visit, "audit-events.jsonl", JSON_LINES, b"", chunks)


@PAGE.get("/audit/log.jsonl")
async def with_hashes(visit: Visit) -> Response:
    chunks = (
        export_files.audit_page(page) async for page in pages(partial(visit.call, AUDIT_EXPORT, limit=LARGEST_PAGE))
    )
    return await streamed(visit, "audit-log.jsonl", JSON_LINES, export_files.audit_heading([visit.tenant]), chunks)


def _filters(visit: Visit) -> Json:
    given = {name: value.strip() for name, value in visit.query.items() if value.strip()}
    filters: Json = {"in_full": True, **{field: given[name] for name, field in _FILTERS.items() if name in given}}
    if "subject" in given:
        filters["subject"] = {"kind": given.get("kind", "user"), "id": given["subject"]}
    for name in given.keys() & {"since", "until"}:
        try:
            filters[name] = typed_input.moment(given[name], visit.now)
        except ValueError as error:
            raise invalid(name.capitalize(), str(error)) from None
    return filters


def _number(visit: Visit, name: str) -> int | None:
    text = visit.query.get(name)
    if text and not (text.isascii() and text.isdigit() and len(text) < 19):
        raise invalid(name, "must be the number of an event")
    return int(text) if text else None


def _newest_first(visit: Visit, tail: Json) -> list[Json]:
    def is_own_read(entry: Json) -> bool:
        is_read = is_read_of_log(entry["operation"], entry["event"]["decision"]["decision"])
        return is_read and entry.get("credential") == visit.identity.credential

    return [entry for entry in reversed(tail["entries"]) if visit.query.get("own") or not is_own_read(entry)]


def _cells(entry: Json) -> list[object]:
    return [cell(entry) for cell in _COLUMNS.values()]
