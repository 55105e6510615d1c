"""JWTs, from an issuer on loopback."""

import base64
from concurrent.futures import ThreadPoolExecutor

import jwt
import pytest

from memwarden_gateway.settings import SettingsError, load_settings

from ..support.agents import in_parallel
from ..support.servers import eventually
from .conftest import finished
from .issuer import AUDIENCE, NOW, Issuer


@pytest.fixture
def issuer():
    issuer = Issuer()
    yield issuer
    issuer.stop()


@pytest.fixture
def start(start_locked, issuer):
    return lambda **options: start_locked(auth_mode="bearer", oidc_issuer=issuer.url, oidc_audience=AUDIENCE, **options)


def bearer(gateway, token, subject="ana", **context):
    return gateway.agent(subject, headers={"Authorization": f"Bearer {token}"}, **context)


def status(gateway, token):
    return bearer(gateway, token).call("search", query="tea").status


def test_tokens_of_each_kind_of_key_are_accepted_after_one_fetch(start, issuer):
    algorithms = ["RS256", "PS256", "ES256", "EdDSA"]
    for algorithm in algorithms:
        issuer.publish(algorithm, algorithm)
    gateway = start()
    tokens = [issuer.token(algorithm, algorithm, aud=["other", AUDIENCE]) for algorithm in algorithms]
    assert (in_parallel(lambda token: status(gateway, token), tokens * 3), issuer.fetches) == ([200] * 12, 1)


@pytest.mark.filterwarnings("ignore::jwt.warnings.InsecureKeyLengthWarning")
def test_bad_tokens_are_refused(start, issuer):
    secret = b"s" * 32
    issuer.keys["shared"] = {"kty": "oct", "kid": "shared", "k": base64.urlsafe_b64encode(secret).decode()}
    issuer.keys["broken"] = {"kty": "EC", "kid": "broken", "crv": "P-256", "x": 5, "y": []}
    issuer.publish("weak", "RS256")
    issuer.publish("sealing", use="enc")
    issuer.publish("narrow", alg="ES384")
    gateway = start()
    header, _, signature = issuer.token().split(".")
    bad = {
        "unsigned": jwt.encode(issuer.claims(), None, "none", {"kid": "first"}),
        "symmetric": jwt.encode(issuer.claims(), secret, "HS256", {"kid": "shared"}),
        "another's signature": issuer.token("other", kid="first"),
        "another kind of key": issuer.token("other", "EdDSA", kid="first"),
        "altered": f"{header}.{issuer.token(tenant_id='globex').split('.')[1]}.{signature}",
        **{f"{name} key": issuer.token(name) for name in ("unlisted", "broken", "sealing", "narrow")},
        "weak key": issuer.token("weak", "RS256"),
        **{f"no {claim}": issuer.token(**{claim: None}) for claim in ("exp", "iss", "aud", "sub", "tenant_id")},
        **{f"exp {value}": issuer.token(exp=value) for value in (NOW - 30, "never", float("inf"), float("nan"), True)},
        **{f"tenant {value!r:.9}": issuer.token(tenant_id=value) for value in ("", 7, ["acme"], "a\0", "x" * 513)},
        "early": issuer.token(nbf=NOW + 31),
        "issuer": issuer.token(iss=f"{issuer.url}/"),
        "audience": issuer.token(aud="another"),
        "nonsense": "a.b.c",
    }
    assert {name: status(gateway, token) for name, token in bad.items()} == dict.fromkeys(bad, 401)
    assert bearer(gateway, bad["audience"]).write().error["message"] == "The token is for another audience."
    assert status(gateway, issuer.token()) == 200


def test_a_token_that_was_accepted_still_expires(start, issuer):
    gateway, token = start(), issuer.token(exp=NOW + 60)
    gateway.clock.advance(89)
    assert status(gateway, token) == 200
    gateway.clock.advance(1)
    assert bearer(gateway, token).write().error["message"] == "The token has expired."


def test_claims_bind_tenant_role_agent_and_subject(start, issuer):
    gateway = start(
        oidc_tenant_claim="https://example.com/org",
        oidc_role_claim="realm.groups",
        oidc_roles="ops=admin, bots=agent",
        oidc_agent_claim="azp",
        oidc_subject_claim="person",
    )

    def token(*groups, **claims):
        return issuer.token(realm={"groups": groups}, **{"https://example.com/org": "initech"}, **claims)

    bots = token("staff", "bots", azp="assistant", person="ana")
    written = bearer(gateway, bots, tenant=None).write()
    assert written.memory["backend_ref"]["tenant_id"] == "initech"
    assert bearer(gateway, bots).write().refusal == (403, "tenant_mismatch")
    assert bearer(gateway, bots, "bo", tenant=None).write().refusal == (403, "subject_mismatch")
    assert bearer(gateway, bots, tenant=None, name="other").write().refusal == (403, "agent_mismatch")
    admin = bearer(gateway, token("bots", "ops"), "olga", tenant=None)
    assert (admin.get(written.id).status, admin.call("ext/tenants").refusal) == (200, (403, "bound_to_tenant"))
    for lacking in (token("bots", azp="assistant"), token("bots", person="ana"), token("admin"), token()):
        assert status(gateway, lacking) == 401


def test_without_a_role_claim_every_token_is_an_agents(start, issuer):
    gateway = start(oidc_tenant="acme", oidc_subject_claim="sub", oidc_jwks_url=f"{issuer.url}/keys", rate_limit=2)
    issuer.described = {}
    tokens = [issuer.token(sub="zanele", role="admin", tenant_id="globex", jti=str(n)) for n in range(3)]
    replies = [bearer(gateway, token, "zanele").call("ext/keys/list").refusal for token in tokens]
    assert replies == [(403, "role_required")] * 2 + [(429, "rate_limited")]
    credential = gateway.run(gateway.gateway.identify(tokens[0].encode())).credential
    assert (credential[:4], "zanele" in credential) == ("jwt_", False)


def test_a_later_token_polls_a_task_only_if_it_grants_the_same(start, issuer):
    gateway = start(oidc_role_claim="role")
    task = bearer(gateway, issuer.token(role="reviewer")).call("export", execution_mode="async").data["task"]
    assert finished(bearer(gateway, issuer.token(role="reviewer", jti="2")), task["task_id"])["status"] == "completed"
    for other in (issuer.token(role="agent"), issuer.token(role="reviewer", sub="service-2")):
        assert bearer(gateway, other).task("get", task["task_id"]).status == 404


def test_keys_rotate_with_few_fetches(start, issuer):
    gateway, old = start(), issuer.token()
    assert status(gateway, old) == 200
    issuer.publish("second")
    assert {status(gateway, issuer.token(kid=f"made-up-{n}")) for n in range(10)} == {401}
    assert (status(gateway, issuer.token("second")), issuer.fetches) == (401, 1)
    gateway.clock.advance(10)
    assert (status(gateway, issuer.token("second")), status(gateway, old), issuer.fetches) == (200, 200, 2)
    del issuer.keys["first"]
    gateway.clock.advance(300)
    eventually(lambda: status(gateway, old) == 401)
    assert issuer.fetches == 3


@pytest.mark.parametrize(
    "fault",
    [{"status": 500}, {"body": b"<html>"}, {"body": b"[]"}, {"body": b" " * 2**21}, {"described": {}}],
    ids=list("abcde"),
)
def test_known_keys_outlast_an_outage_by_an_hour(start, issuer, fault):
    gateway, token, healthy = start(), issuer.token(), dict(vars(issuer))
    assert status(gateway, token) == 200
    vars(issuer).update(fault)
    gateway.clock.advance(3599)
    assert (status(gateway, token), status(gateway, issuer.token("second"))) == (200, 503)
    gateway.clock.advance(1)
    assert bearer(gateway, token).write().refusal == (503, "issuer_unavailable")
    assert (gateway.admin().write().status, gateway.http.get("/readyz").status_code) == (200, 200)
    vars(issuer).update(healthy)
    gateway.clock.advance(10)
    assert status(gateway, token) == 200


def test_an_issuer_that_is_gone_gives_503_with_retry_after(start, issuer):
    issuer.stop()
    reply = start().http.get("/mgp/capabilities", headers={"Authorization": f"Bearer {issuer.token()}"})
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "10")


def test_a_slow_issuer_holds_up_only_tokens_of_unknown_keys(start, issuer):
    gateway = start(oidc_jwks_url=f"{issuer.url}/keys")
    assert status(gateway, issuer.token()) == 200
    issuer.publish("second")
    issuer.may_answer.clear()
    gateway.clock.advance(300)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(status, gateway, issuer.token("second"))
        eventually(lambda: issuer.fetches == 2)
        assert (status(gateway, issuer.token()), waiting.done()) == (200, False)
        issuer.may_answer.set()
        assert waiting.result() == 200


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"oidc_audience": None}, "needs both"),
        ({"oidc_issuer": "http://login.example"}, "must be an https URL"),
        ({"oidc_jwks_url": "keys.json"}, "must be an https URL"),
        ({"oidc_tenant": "a", "oidc_tenant_claim": "b"}, "not both"),
        ({"oidc_roles": "ops=admin"}, "needs --oidc-role-claim"),
        ({"oidc_role_claim": "groups", "oidc_roles": "ops=root"}, "VALUE=ROLE"),
        ({"oidc_role_claim": "groups", "oidc_roles": "admin"}, "VALUE=ROLE"),
    ],
)
def test_bad_settings_stop_the_start(flags, message):
    with pytest.raises(SettingsError, match=message):
        load_settings({"oidc_issuer": "https://login.example", "oidc_audience": AUDIENCE, **flags}, {})
