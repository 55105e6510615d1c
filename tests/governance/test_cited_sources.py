"""A source that was only cited at first, and later seen, takes its derivative with it."""

import pytest

from ..support.adapters import each_ledger

pytestmark = each_ledger


@pytest.mark.parametrize("is_merged", [False, True])
def test_a_purge_reaches_what_came_to_be_derived_from_it(ana, admin, is_merged):
    ana.write("a note", memory_id="d", derived_from=["x"], retention_policy="manual_review_required")
    ana.write("a diagnosis", memory_id="x")
    if is_merged:
        assert admin.call("ext/merge", canonical_id="d", duplicate_ids=["x"], strategy="merge_content").status == 200
    else:
        admin.patch("d", derived_from=None)
        admin.patch("d", derived_from=["x"], content={"statement": "a note on a diagnosis"})
    assert ana.end("purge", "x").status == 200
    assert admin.get("d").status == 404
