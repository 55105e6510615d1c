import re

import pytest

from memwarden_gateway.policy.cedar import shipped_policy

from ..support.servers import eventually
from .visitors import text_of

CALLER = {"agent": "assistant", "subject": "ana", "role": "agent"}


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"question": "view"}, "Allowed"),
        ({"question": "view", "sensitivity": "confidential"}, "Reduced: masked"),
        ({"question": "manage_keys"}, "No rule permits it"),
        ({"question": "embed_remotely"}, 'Action::"embed_remotely"'),
        ({"question": "embed_remotely", "sensitivity": "restricted"}, "Denied"),
        ({"question": "search", "scope": "org"}, "concerns no single memory"),
        ({"question": "view", "context": "data_zone eu"}, "one name=value a line"),
    ],
)
def test_a_request_is_tried_against_the_policy(sign_in, asked, expected):
    assert expected in text_of(sign_in("reviewer").post("/policy", **CALLER, **asked))


def test_a_stored_memory_may_be_out_of_reach(site, tenant, sign_in):
    memory_id = site.agent("bo", tenant=tenant).write().id
    assert "out of this caller" in text_of(sign_in().post("/policy", **CALLER, question="view", memory_id=memory_id))


def test_a_policy_of_ones_own_with_its_context_and_its_problems(start_gateway, sign_in, tmp_path):
    zoned = 'forbid (principal, action, resource) when { context has data_zone && context.data_zone == "mars" };'
    (file := tmp_path / "own.cedar").write_text(f"permit (principal, action, resource);\n{zoned}")
    visitor = sign_in(gateway=start_gateway(policy=file))
    assert zoned in text_of(visitor.post("/policy", **CALLER, question="search", context="\ndata_zone = mars\n"))
    # As when a memory is indexed, a rule for every action does not agree to this one.
    assert "Denied" in text_of(visitor.post("/policy", **CALLER, question="embed_remotely"))
    file.write_text(f"{shipped_policy('default')} permit")
    eventually(lambda: "could not be loaded" in visitor.read("/policy"))


def test_a_key_is_shown_once_and_works_until_it_is_revoked(site, tenant, sign_in):
    visitor = sign_in()
    created = visitor.post("/keys", role="agent", name="Support bot", subject="ana", expires="30d", rate="600")
    (secret,) = re.findall(r"mwk_[\w-]+", created.text)
    assert secret not in str(created.headers.raw) + visitor.get("/keys").text
    key = site.admin(tenant=tenant).call("ext/keys/list").data["keys"][-1]
    assert (key["name"], key["subject"]["id"], key["requests_per_minute"]) == ("Support bot", "ana", 600)
    assert key["expires_at"] > key["created_at"]
    agent = site.agent(tenant=tenant, key=secret)
    assert agent.write().data
    assert "Support bot" not in visitor.post("/keys/revoke", key_id=key["key_id"]).text
    assert agent.write().status == 401 and "Support bot" in visitor.read("/keys", all="yes")


@pytest.mark.parametrize("wrong", [{"expires": "soon"}, {"expires": "0d"}, {"rate": "many"}, {"rate": "0"}])
def test_a_bad_field_makes_no_key_and_the_form_keeps_the_rest(site, tenant, sign_in, wrong):
    refused = sign_in().post("/keys", role="agent", name="Support bot", **wrong)
    assert refused.status_code == 400 and 'value="Support bot"' in refused.text
    assert len(site.admin(tenant=tenant).call("ext/keys/list").data["keys"]) == 1
