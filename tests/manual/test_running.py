"""The manual's commands and code work as they are written."""

import re
import socket
import sys

import pytest

from . import terminal
from .blocks import PAGES, blocks_in, blocks_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="ports are reserved in a way that needs Linux")


@pytest.fixture(scope="module")
def forker(tmp_path_factory):
    with terminal.forker(tmp_path_factory.mktemp("forker")) as address:
        yield address


@pytest.fixture
def run(forker, tmp_path, sqlite_template):
    return lambda blocks: terminal.run(blocks, tmp_path, forker, sqlite_template)


def without_digests(text):
    return re.sub("cedar:[0-9a-f]+", "cedar:", text)


@pytest.mark.parametrize("page", [page for page in PAGES if any(block.is_run for block in blocks_of(page))])
def test_a_page_runs(page, run):
    blocks = [block for block in blocks_of(page) if block.is_run]
    for block, printed in zip(blocks, run(blocks), strict=True):
        assert [text for text in block.expected if without_digests(text) not in without_digests(printed)] == [], printed


@pytest.mark.parametrize(
    ("language", "code", "message"),
    [
        ("sh", "memwarden forget nothing | cat\necho went on", "MGP_MEMORY_NOT_FOUND"),
        ("sh", "memwarden serve --workers none", "--workers: "),
        ("sh", "memwarden recall tea --url 127.0.0.1:PORT", "no free port stands for"),
        ("python", "import socket\nsocket.create_connection(('localhost', PORT))", "not one of this test's addresses"),
    ],
)
def test_a_block_that_fails_or_strays_is_caught(language, code, message, run):
    with socket.create_server(("127.0.0.1", 0)) as bystander:
        blocks = blocks_in(f"```{language}\n{code.replace('PORT', str(bystander.getsockname()[1]))}\n```")
        with pytest.raises(AssertionError, match=message):
            run(blocks)
        bystander.setblocking(False)
        with pytest.raises(BlockingIOError):
            bystander.accept()
