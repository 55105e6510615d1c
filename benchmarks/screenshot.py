"""Takes the README's picture of the console from `memwarden demo`: python -m benchmarks.screenshot"""

import io
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from .browser import chromium

PICTURE = Path(__file__).parents[1] / "docs" / "console.png"


@contextmanager
def demo_in_browser() -> Iterator[Page]:
    """Signed in, at the console's first page."""
    command = [sys.executable, "-m", "memwarden_gateway", "demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as demo:
        try:
            assert demo.stdout
            link = next(found[0] for line in demo.stdout if (found := re.search(r"http://\S+/sign-in#[\w.-]+", line)))
            # A full pipe would stop the gateway.
            threading.Thread(target=demo.stdout.read, daemon=True).start()
            with chromium() as browser:
                page = browser.new_page(viewport={"width": 1360, "height": 800}, color_scheme="dark")
                page.goto(link)
                page.wait_for_selector(".sidebar")
                yield page
        finally:
            demo.terminate()


def main() -> None:
    with demo_in_browser() as page:
        page.get_by_role("link", name="Map").click()
        page.wait_for_selector("#map[aria-busy=false]")
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    # Fewer levels hardly show, and make the file much smaller. A palette would band the glows.
    picture.point(lambda level: round(level / 3) * 3).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
