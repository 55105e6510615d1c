"""Chooses what leaves `sessions.jsonl`, by the project's settings."""

from collections.abc import Sequence

from memwarden.protocol import Json

from .config import Config
from .entries import DAY, is_bookmark, moment_of
from .folder import ARCHIVE

_PRUNED_AFTER = 90 * DAY
_LASTING = ("gotcha", "decision", "pattern")


def rotated(entries: Sequence[Json], others: int, config: Config, now: int) -> dict[str, str | None]:
    """The archive that each id goes to, or None to drop it. `others` counts the entries that must stay."""
    movable = sorted((entry for entry in entries if not is_bookmark(entry)), key=lambda entry: entry["ts"])
    by_age = config.rotation
    moves: dict[str, str | None] = {
        entry["id"]: f"{ARCHIVE}/sessions-{moment_of(entry['ts']):%Y-%m}.jsonl"
        for entry in (movable if by_age.auto else ())
        if entry["type"] in by_age.archivable_types
        and entry["type"] not in _LASTING
        and now - entry["ts"] > by_age.archive_after_days * DAY
    }
    left = [entry for entry in movable if entry["id"] not in moves]
    if (surplus := len(entries) + others - len(moves) - config.max_entries) <= 0:
        return moves
    if config.rotation_strategy == "archive":
        moves |= {entry["id"]: f"{ARCHIVE}/{moment_of(now):%Y-%m}.jsonl" for entry in left[:surplus]}
    elif config.rotation_strategy == "prune-old":
        moves |= {each["id"]: None for each in left if each["type"] != "gotcha" and now - each["ts"] > _PRUNED_AFTER}
    return moves
