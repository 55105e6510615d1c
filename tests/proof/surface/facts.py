"""The public surface as facts, and which differences between two lists of them would break a program.

A surface maps each thing, such as a method, a command or a route, to its facts. A fact is something offered, which may
be added but never taken away. One that starts with `needs` is asked of the caller, so it may go but never be added.
"""

from pathlib import Path

RELEASED = Path(__file__).parent / "released"
NEEDS = "needs "


def read(part):
    path = RELEASED / f"{part}.tsv"
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return {thing: set(facts) for thing, *facts in (line.split("\t") for line in lines)}


def write(part, surface):
    lines = ["\t".join([thing, *sorted(facts)]) + "\n" for thing, facts in sorted(surface.items())]
    (RELEASED / f"{part}.tsv").write_text("".join(lines), encoding="utf-8")


def breaks(released, now):
    found = [f"{thing} is gone" for thing in released.keys() - now.keys()]
    for thing in released.keys() & now.keys():
        found += [f"{thing} has lost {fact}" for fact in released[thing] - now[thing] if not fact.startswith(NEEDS)]
        found += [f"{thing} now {fact}" for fact in now[thing] - released[thing] if fact.startswith(NEEDS)]
    return sorted(found)
