import json
from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from memwarden_gateway.cli import app

from ...support.servers import shared_gateway
from .damage import mutated, mutations_of

SOAK_FACTOR = 15


class Fuzz:
    """A decorator that runs its check at once: on a few examples, always the same, or on many new ones in a soak."""

    def __init__(self, is_soak):
        self.is_soak, self.tally = is_soak, Counter()

    def __call__(self, *strategies, examples):
        def run(check):
            @settings(
                max_examples=examples * (SOAK_FACTOR if self.is_soak else 1),
                derandomize=not self.is_soak,
                database=None,
                deadline=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(st.tuples(*strategies))
            def each(drawn):
                self.tally["examples"] += 1
                check(*drawn)

            each()

        return run

    def documents(self, named, *, examples):
        """The check takes a name and its document, damaged. A soak also tries every single mutation."""

        def run(check):
            for name, document in named.items() if self.is_soak else ():
                for mutation in mutations_of(document):
                    self.tally["mutations"] += 1
                    check(name, mutation.applied_to(document))
            drawn = st.one_of(st.tuples(st.just(name), mutated(document)) for name, document in named.items())
            self(drawn, examples=examples)(lambda pair: check(*pair))

        return run


@pytest.fixture(params=["quick", pytest.param("soak", marks=pytest.mark.soak)])
def fuzz(request):
    fuzz = Fuzz(request.param == "soak")
    yield fuzz
    print(f"\n{request.node.name}: {dict(fuzz.tally)}")


@pytest.fixture(scope="package")
def gateway(tmp_path_factory, sqlite_template):
    """Each test has a tenant of its own."""
    with shared_gateway(tmp_path_factory.mktemp("data"), sqlite_template, consolidate_every="never") as gateway:
        yield gateway


@pytest.fixture(scope="package")
def run(gateway):
    """A command, in this process. One that needs a gateway is given ours."""

    def invoke(*arguments, tenant=None):
        connection = ["--url", gateway.url, "--data-dir", gateway.data_dir, "--tenant", tenant] if tenant else []
        return CliRunner().invoke(app, list(map(str, [*arguments, *connection])), catch_exceptions=False)

    return invoke


@pytest.fixture(scope="package")
def handouts(gateway, run):
    """The text of what the gateway signs."""
    admin = gateway.admin("åsa", tenant="handouts")
    assert admin.write("Åsa likes tea").status == 200
    receipt = admin.call("ext/subject/erase", subject=admin.subject).data["receipt"]
    checkpoint, log = (run("audit", verb, tenant="handouts").stdout for verb in ("checkpoint", "export"))
    return SimpleNamespace(receipt=json.dumps(receipt, ensure_ascii=False), checkpoint=checkpoint, log=log)
