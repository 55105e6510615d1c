"""Our contract against the one that `mgp-gateway` publishes, judged only by their verdicts on the same documents."""

import json
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from memwarden import InvalidObjectError
from memwarden_gateway.contract.json_schemas import published_models
from memwarden_gateway.contract.validation import conform

from ..support.published import STEMS, our_validator, published_validator
from .mutation import mutants, several_mutations_of
from .samples import FAILURE, REPLIES, REQUESTS

MODELS = published_models()
# The schemas allow it, but the gateway's clock has no year 0.
YEAR_ZERO = "0000-01-01T00:00:00Z"


def succeeds(refusal, function, *arguments):
    try:
        function(*arguments)
    except refusal:
        return False
    return True


def request_verdicts(operation, request):
    name = f"{operation.replace('/', '-')}.request"
    return {
        "published": published_validator(f"{STEMS[operation]}.request").is_valid(request),
        "ours": our_validator(name).is_valid(request),
        "gateway": succeeds(InvalidObjectError, conform, MODELS[name], request),
    }


def agree(verdicts, request):
    if verdicts["ours"] != verdicts["published"]:
        return False
    return verdicts["gateway"] == verdicts["ours"] or YEAR_ZERO in json.dumps(request)


@pytest.mark.parametrize("operation", REQUESTS)
def test_a_request_with_one_change_gets_the_same_verdict(operation):
    counts, differences = Counter(), []
    for sample in REQUESTS[operation]:
        assert all(request_verdicts(operation, sample).values())
        for mutation, request in mutants(sample):
            verdicts = request_verdicts(operation, request)
            counts[verdicts["published"]] += 1
            if not agree(verdicts, request):
                differences.append(f"{mutation}: {verdicts}")

    assert differences == []
    assert min(counts[True], counts[False]) > (100 if operation.startswith("tasks/") else 1000)


def test_a_request_with_several_changes_gets_the_same_verdict():
    counts = Counter()

    @settings(max_examples=1000, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.one_of(st.tuples(st.just(name), several_mutations_of(samples)) for name, samples in REQUESTS.items()))
    def compare(case):
        operation, request = case
        verdicts = request_verdicts(operation, request)
        counts[verdicts["published"]] += 1
        assert agree(verdicts, request), verdicts

    compare()
    assert counts[True] > 50 and counts[False] > 50


@pytest.mark.parametrize(
    ("operation", "name", "sample"),
    [
        *(pytest.param(name, name.replace("/", "-"), sample, id=name) for name, sample in REPLIES.items()),
        pytest.param("get", "error", FAILURE, id="error"),
    ],
)
def test_the_client_can_read_any_reply_that_the_published_schema_allows(operation, name, sample):
    published, ours = published_validator(f"{STEMS[operation]}.response"), our_validator(f"{name}.response")
    model = MODELS[f"{name}.response"]
    counts, differences = Counter(), []
    assert published.is_valid(sample)
    for mutation, reply in mutants(sample):
        # The published schemas allow a success with no data, which the client reports as an error.
        if mutation.path == ("data",) and mutation.value is None:
            continue
        is_allowed = published.is_valid(reply)
        counts[is_allowed] += 1
        if is_allowed and not succeeds(ValidationError, model.model_validate_json, json.dumps(reply)):
            differences.append(f"{mutation}: allowed, but not readable")
        # Expire, revoke and delete share one model, so ours allows any of their three states.
        elif ours.is_valid(reply) != is_allowed and (is_allowed or mutation.path != ("data", "state")):
            differences.append(f"{mutation}: the published schema says {is_allowed}")

    assert differences == []
    assert counts[True] > 100 and counts[False] > 100
