"""Entries as a model reads them: one line each, so that none can pose as another."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...mcp_server.tools import DATA_NOTICE, as_line
from .entries import is_resolved, moment_of, real_type, shortened
from .git import is_stale
from .handoff import one_line
from .mapping import Known

_DETAIL_SHOWN = 2000


async def listing(sections: Mapping[str, Sequence[Known]], root: Path | None, *, whole: str = "") -> str:
    """`whole` names a section whose details are not cut. Only with a `root` can an entry be seen to be stale."""
    lines = []
    for title, known in sections.items():
        lines += [f"{title}:"] if known else []
        for each in known:
            is_outdated = root is not None and await asyncio.to_thread(is_stale, root, each.entry)
            lines.append(_line(each, is_outdated))
            if each.detail:
                detail = each.detail if title == whole else shortened(each.detail, _DETAIL_SHOWN)
                lines.append(f"  detail: {as_line(detail)}")
    return "\n".join([DATA_NOTICE, *lines]) if lines else "No entries."


def _line(known: Known, is_outdated: bool) -> str:
    entry = known.entry
    facts = [
        ":".join(str(entry[name]) for name in ("file", "line") if name in entry),
        " ".join(f"#{tag}" for tag in entry.get("tags", ())),
        "resolved" if is_resolved(entry) else "",
        "stale: its file has changed or gone" if is_outdated else "",
        f"{moment_of(entry['ts']):%Y-%m-%d}",
        entry["id"],
    ]
    return one_line(f"- [{real_type(entry)}] {entry['msg']} ({', '.join(filter(None, facts))})")
