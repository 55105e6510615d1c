"""Records today's public surface, unless it breaks the recorded one: `python -m tests.proof.surface.parts`."""

import sys

from . import facts
from .commands import commands, settings
from .python_names import python_names
from .routes import dialect_routes, routes, tools

PARTS = {part.__name__: part for part in (python_names, commands, settings, routes, dialect_routes, tools)}

if __name__ == "__main__":
    for name, part in PARTS.items():
        if broken := facts.breaks(facts.read(name), part()):
            sys.exit("\n".join(["Programs written against a release would break:", *broken]))
        facts.write(name, part())
