"""The results of a run, as totals, JSON and JUnit XML."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal, TypeAlias
from xml.etree import ElementTree

from .sandbox import Written
from .wire import Json

Outcome: TypeAlias = Literal["passed", "failed", "skipped"]

_FORMAT = 1
# XML 1.0 cannot carry these even as character references.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Result:
    group: str
    topic: str
    name: str
    outcome: Outcome
    message: str
    seconds: float


@dataclass(frozen=True)
class Total:
    group: str
    outcome: Outcome
    passed: int
    failed: int
    skipped: int


@dataclass(frozen=True)
class Report:
    results: Sequence[Result]
    left_behind: Sequence[Written]

    @property
    def is_success(self) -> bool:
        return _overall(self.results) == "passed"

    def totals(self) -> list[Total]:
        totals = []
        for group in dict.fromkeys(result.group for result in self.results):
            results = self._results_of(group)
            counts = Counter(result.outcome for result in results)
            totals.append(Total(group, _overall(results), counts["passed"], counts["failed"], counts["skipped"]))
        return totals

    def to_json(self) -> Json:
        return {
            "format": _FORMAT,
            "totals": [asdict(total) for total in self.totals()],
            "results": [asdict(result) for result in self.results],
            "left_behind": [written._asdict() for written in self.left_behind],
        }

    def to_junit(self) -> bytes:
        root = ElementTree.Element("testsuites", name="memwarden compliance")
        for total in self.totals():
            results = self._results_of(total.group)
            counts = {"tests": len(results), "failures": total.failed, "errors": 0, "skipped": total.skipped}
            suite = ElementTree.SubElement(root, "testsuite", {name: str(n) for name, n in counts.items()})
            suite.set("name", total.group)
            for result in results:
                place = f"{result.group}.{result.topic}"
                case = ElementTree.SubElement(
                    suite, "testcase", classname=place, name=result.name, time=f"{result.seconds:.3f}"
                )
                if result.outcome != "passed":
                    tag = "failure" if result.outcome == "failed" else "skipped"
                    ElementTree.SubElement(case, tag, message=result.message).text = result.message
        ElementTree.indent(root)
        return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))

    def _results_of(self, group: str) -> list[Result]:
        return [result for result in self.results if result.group == group]


def encodable(text: str) -> str:
    """A gateway's text, fit for UTF-8 and for XML."""
    return _NOT_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def _overall(results: Sequence[Result]) -> Outcome:
    outcomes = {result.outcome for result in results}
    return "failed" if "failed" in outcomes else "passed" if "passed" in outcomes else "skipped"
