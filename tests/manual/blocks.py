"""The code blocks of the manual, and the comments above them that CONTRIBUTING.md explains."""

import re
from typing import NamedTuple

from ..support.published import ROOT

PAGES = [
    path.relative_to(ROOT).as_posix()
    for pattern in ("*.md", "docs/**/*.md", "spec/*.md", "examples/*.md")
    for path in sorted(ROOT.glob(pattern))
]
RUN = ("sh", "console", "python")

_BLOCK = re.compile(r"^((?:<!-- [^\n]* -->\n)*)```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_LANGUAGES = (*RUN, "toml", "cedar", "json", "yaml", "csv", "sql", "text", "")
_MARKS = ("not run", "given", "prints", "above the first block")


class Block(NamedTuple):
    language: str
    code: str
    marks: list[tuple[str, str]]

    def marked(self, name):
        return [value for mark, value in self.marks if mark == name]

    @property
    def is_run(self):
        return self.language in RUN and not self.marked("not run")

    @property
    def commands(self):
        if self.language == "console":
            return "".join(re.findall(r"^\$ (.*\n)", self.code, re.MULTILINE))
        return self.code if self.language == "sh" else ""

    @property
    def expected(self):
        shown = self.code.splitlines() if self.language == "console" else []
        return self.marked("prints") + [line for line in shown if not line.startswith("$ ")]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks_in(text):
    blocks = [
        Block(language, code, re.findall(r"<!-- ([a-z ]+)(?:: (.*))? -->", comments))
        for comments, language, code in _BLOCK.findall(text)
    ]
    assert 2 * len(blocks) == text.count("```"), "a block is indented, or not closed"
    for block in blocks:
        assert block.language in _LANGUAGES, f"nothing checks a block of {block.language}"
        assert {mark for mark, _ in block.marks} <= set(_MARKS)
    return blocks


def blocks_of(page):
    return blocks_in(text_of(page))
