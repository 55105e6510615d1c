"""Measures the console on a large store: how long each page takes to arrive, and what a frame of the map costs."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeAlias

from playwright.sync_api import APIResponse, Browser, Page, ViewportSize

from memwarden.protocol import Json

from . import BenchmarkError, corpus, machine, servers
from .browser import chromium
from .options import folder, parse, parser_for, positive
from .report import markdown_table, write_json
from .stores import Stores

Ask: TypeAlias = Callable[[], APIResponse]

_MAP_DATA = "The map's data"
# Each with words that only a page that worked has.
_PAGES = {
    "Overview": ("overview", "Duplicates"),
    _MAP_DATA: ("map/data", '"clusters"'),
    "Memories": ("memories", "Next page"),
    "Memories, with a filter that none passes": ("memories?sensitivity=restricted", "No memory matches"),
    "A search of one subject": ("memories?q=garden&subject=user-0", "Matched"),
    "A search of all subjects": ("memories?q=garden", "Matched"),
    "One memory": ("memories/show?id=user-memory-{last:07}", "Who read it"),
    "Audit": ("audit", "data-sequence"),
}
_SCREEN: ViewportSize = {"width": 1440, "height": 900}
_FRAMES = 120
_TIMEOUT_SECONDS = 120
_AT_REST = "#map[aria-busy=false]"
_NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => done()))"


def main() -> None:
    options = _options()
    try:
        figures = _run(options)
    except BenchmarkError as error:
        sys.exit(f"Aborted. {error}")
    for heading, rows in (
        (["Milliseconds", "First", "Its processor time", "Later", "Their processor time"], figures["pages"]),
        (["Processor milliseconds a frame", "Script", "Whole page thread"], figures["frames"]),
    ):
        print(markdown_table([heading, *([name, *map("{:,.1f}".format, row)] for name, row in rows.items())]), "\n")
    setup = (
        f"{options.memories:,} memories of generated text, {figures['nodes']:,} on the map; "
        f"{machine.describe(options.data_parent)} Load {os.getloadavg()[0]:.1f}."
    )
    print(setup)
    if options.json:
        write_json(options.json, {"setup": setup, **figures})


def _run(options: argparse.Namespace) -> Json:
    if sys.platform != "linux":
        raise BenchmarkError("Processor time is read from /proc, which needs Linux.")
    with tempfile.TemporaryDirectory(prefix="memwarden-stores-", dir=options.data_parent) as temporary:
        stores = Stores(options.keep or Path(temporary), options.data_parent, import_workers=2)
        # A larger store repeats the small one's texts, so its newest memories are a few, many times over.
        large, small = (stores.of_size(corpus.generated(), size) for size in (options.memories, corpus.MEMORIES))
        with chromium() as browser:
            with _console(browser, stores, large) as (page, pid):
                pages = {name: _times(name, pid, *ask, options.rounds) for name, ask in _asks(page, options).items()}
            with _console(browser, stores, small) as (page, pid):
                name = f"The map's data, in a store of {corpus.MEMORIES:,} different memories"
                pages[name] = _times(name, pid, *_asks(page, options)[_MAP_DATA], options.rounds)
                return {"pages": pages, **_map(page)}


@contextmanager
def _console(browser: Browser, stores: Stores, store: Path) -> Iterator[tuple[Page, int]]:
    """A page that is signed in, and the id of its gateway's process."""
    with (
        stores.scratch(store) as copy,
        servers.memwarden_process(copy) as server,
        browser.new_context(base_url=f"http://{servers.HOST}:{server.port}/console/", viewport=_SCREEN) as context,
    ):
        context.set_default_timeout(1000 * _TIMEOUT_SECONDS)
        page = context.new_page()
        page.goto("sign-in?next=/console/keys")
        page.fill("[name=key]", servers.admin_key(copy))
        page.keyboard.press("Enter")
        page.wait_for_selector(".sidebar")
        yield page, server.pid


def _asks(page: Page, options: argparse.Namespace) -> dict[str, tuple[Ask, str]]:
    asks: dict[str, tuple[Ask, str]] = {
        name: (partial(page.request.get, path.format(last=options.memories - 1)), expected)
        for name, (path, expected) in _PAGES.items()
    }
    person: Json = {"csrf": page.get_attribute("meta[name=csrf]", "content"), "id": "user-0"}
    return {**asks, "One person": (partial(page.request.post, "people/show", form=person), "Next page")}


def _times(name: str, pid: int, ask: Ask, expected: str, rounds: int) -> list[float]:
    first, *later = (_timed(name, pid, ask, expected) for _ in range(1 + rounds))
    return [*first, *map(statistics.median, zip(*later, strict=True))]


def _timed(name: str, pid: int, ask: Ask, expected: str) -> tuple[float, float]:
    """The wait, and the gateway's processor time. A first search that runs out of time is asked again."""
    used, started = _processor_seconds(pid), time.perf_counter()
    while (reply := ask()).status == 502 and time.perf_counter() - started < _TIMEOUT_SECONDS:
        pass
    elapsed = time.perf_counter() - started
    if not (reply.ok and expected in reply.text()):
        raise BenchmarkError(f"{name}: the answer, a {reply.status}, does not say {expected}.")
    return 1000 * elapsed, 1000 * (_processor_seconds(pid) - used)


def _processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _map(page: Page) -> Json:
    with page.expect_response("**/map/data") as data:
        page.goto("map")
    page.wait_for_selector(_AT_REST)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.evaluate("""() => {
        const pen = document.querySelector("canvas").getContext("2d"), clear = pen.clearRect.bind(pen);
        window.painted = 0;
        pen.clearRect = (...area) => { window.painted++; clear(...area); };
    }""")

    def counters() -> list[float]:
        metrics = {each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]}
        return [page.evaluate("window.painted"), metrics["ScriptDuration"], metrics["TaskDuration"]]

    def cost_of(act: Callable[[], None]) -> list[float]:
        before = counters()
        act()
        frames, *seconds = (after - start for start, after in zip(before, counters(), strict=True))
        return [1000 * each / frames for each in seconds]

    def pan() -> None:
        page.mouse.move(800, 450)
        page.mouse.down()
        for step in range(_FRAMES):
            page.mouse.move(810 + 3 * (step % 20), 450 + step % 7)
            page.evaluate(_NEXT_FRAME)
        page.mouse.up()

    def settle() -> None:
        page.get_by_role("button", name="Force").click()
        page.wait_for_selector(_AT_REST)

    frames = {"Galaxy, panning": cost_of(pan), "Force, settling": cost_of(settle), "Force, panning": cost_of(pan)}
    return {"frames": frames, "nodes": len(data.value.json()["nodes"])}


def _options() -> argparse.Namespace:
    parser = parser_for("benchmarks.console", __doc__)
    add = parser.add_argument
    add("--memories", type=positive, default=100_000, help="how many the store holds (default: 100000)")
    add("--rounds", type=positive, default=5, help="how often each page is asked for again (default: 5)")
    add("--keep", type=folder, metavar="DIR", help="keep the filled store here, or use the one that is there")
    options = parse(parser)
    if options.memories < corpus.PER_SUBJECT:
        parser.error(f"--memories takes {corpus.PER_SUBJECT} or more")
    return options


if __name__ == "__main__":
    main()
