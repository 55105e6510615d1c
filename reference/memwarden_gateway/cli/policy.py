"""`memwarden policy check`, `explain`, `status` and `show`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from ..settings import SettingsError
from ..settings.kinds import user_path
from ..settings.policy import SHIPPED_POLICIES
from ..typed_input import usual_action
from .connection import Connection, connected, context_for
from .options import DEFAULT_AGENT, DEFAULT_SUBJECT, Agent, AsJson, SubjectId
from .output import counted, fail, print_json, say, warn

if TYPE_CHECKING:
    from memwarden.protocol import Json
    from memwarden.protocol._explaining import ExplainPayload, PolicyExplanation

    from ..policy import CedarPolicy

app = typer.Typer(no_args_is_help=True, help="Check a policy, and see why it decides as it does.")


@app.command()
def check(
    file: Annotated[Path, typer.Argument(help="A Cedar file, or default or strict.")], as_json: AsJson = False
) -> None:
    """Validate a policy as `serve` would. It needs no gateway."""
    from ..policy.hook import Question

    policy = _load(file, as_json)
    notes = [f"The rule at line {rule.line} is a template, and never applies." for rule in policy.templates]
    if closed := [question for question in get_args(Question) if not _lets_admin(policy, question)]:
        notes.append(f"An admin with a bare policy context would be denied: {', '.join(closed)}.")
    if as_json:
        print_json({"valid": True, "version": policy.version, "rules": len(policy.rules), "notes": notes})
        return
    say(f"{file} is valid: {counted(len(policy.rules), 'rule', 'rules')}, version {policy.version}")
    for note in notes:
        say(note)


@app.command()
@connected()
def explain(
    connection: Connection,
    question: Annotated[
        str, typer.Argument(help="What policy is asked: view, write, purge, search, export and so on.")
    ],
    policy: Annotated[
        Path | None, typer.Option(help="Ask this Cedar file, or default or strict, in place of the gateway.")
    ] = None,
    role: Annotated[str, typer.Option(help="The imagined caller's role.")] = "agent",
    agent: Agent = DEFAULT_AGENT,
    subject: SubjectId = DEFAULT_SUBJECT,
    context: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A policy context field, such as data_zone=eu.")
    ] = None,
    memory: Annotated[str | None, typer.Option(help="The id of a stored memory to ask about.")] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A label of an imagined memory, such as sensitivity=restricted."),
    ] = None,
    finding: Annotated[list[str] | None, typer.Option(help="What screening found, such as email.")] = None,
) -> None:
    """Show the decision for a request, and the rules behind it. Nothing is changed."""
    question = question.lower().replace("-", "_")
    labels = _pairs("--label", label)
    if "subject" in labels:
        labels["subject"] = {"kind": "user", "id": labels["subject"]}
    caller = {"actor_agent": agent, "acting_for_subject": {"kind": "user", "id": subject}}
    caller |= {"requested_action": usual_action(question), **_pairs("--context", context)}
    optional = {"memory_id": memory, "labels": labels, "findings": finding}
    given = {"question": question, "role": role.lower(), "caller": caller}
    payload = _payload(given | {name: value for name, value in optional.items() if value})
    if policy is None:
        explanation = connection.run(lambda client: client.explain_policy(connection.context("read"), payload).data)
    elif memory:
        fail("--memory needs a running gateway. With --policy, describe the memory with --label.", 2)
    else:
        explanation = _explain_offline(_load(policy, connection.as_json), payload, connection.tenant)
    if connection.as_json:
        print_json(explanation.to_wire())
    else:
        _print_explanation(question, explanation)


@app.command()
@connected()
def status(connection: Connection) -> None:
    """Show the gateway's policy version. Exits with 1 if its file could not be reloaded."""
    found = connection.run(lambda client: client.get_policy_status(connection.context("read")).data)
    if connection.as_json:
        print_json(found.to_wire())
    else:
        say(f"In force: {found.version}")
    if found.problem:
        fail(f"not reloaded: {found.problem}")


@app.command()
def show(name: Annotated[str, typer.Argument(help="default or strict.")] = "default") -> None:
    """Print a shipped policy, to start your own from."""
    from ..policy.cedar import shipped_policy

    if name not in SHIPPED_POLICIES:
        fail(f"the shipped policies are {' and '.join(SHIPPED_POLICIES)}", 2)
    print(shipped_policy(name), end="")


def _load(file: Path, as_json: bool) -> "CedarPolicy":
    from ..policy.cedar import CedarPolicy, InvalidPolicy
    from ..policy.loading import read_policy

    try:
        return CedarPolicy(read_policy(user_path(file)))
    except (SettingsError, ValueError) as error:
        problems = [str(error)]
    except InvalidPolicy as error:
        problems = [f"{file} is not a valid policy: {problem}" for problem in error.problems]
    if as_json:
        print_json({"valid": False, "problems": problems})
    for problem in problems:
        warn(f"memwarden: {problem}")
    raise typer.Exit(1)


def _lets_admin(policy: "CedarPolicy", question: str) -> bool:
    caller = context_for("read", None).to_wire() | {"requested_action": usual_action(question)}
    asked = _payload({"question": question, "role": "admin", "caller": caller})
    return _explain_offline(policy, asked, None).decision.decision != "deny"


def _pairs(flag: str, given: list[str] | None) -> "Json":
    pairs: Json = {}
    for pair in given or ():
        name, sign, value = pair.partition("=")
        if not sign or name in pairs:
            fail(f"{flag} takes NAME=VALUE, with each name once, not {pair!r}", 2)
        pairs[name] = value
    return pairs


def _payload(document: "Json") -> "ExplainPayload":
    from memwarden import InvalidObjectError
    from memwarden.protocol._explaining import ExplainPayload

    from ..contract.validation import read_request
    from ..settings import Settings

    try:
        return read_request(ExplainPayload, document, Settings())
    except InvalidObjectError as error:
        fail(error.message, 2)


def _explain_offline(policy: "CedarPolicy", payload: "ExplainPayload", tenant: str | None) -> "PolicyExplanation":
    from memwarden.protocol._explaining import PolicyStatus

    from ..policy import explaining

    try:
        tenant = payload.caller.tenant_id or tenant or "default"
        return explaining.explain(policy, PolicyStatus(version=policy.version), payload, tenant)
    except explaining.Unanswerable as error:
        fail(str(error), 2)


def _print_explanation(question: str, explanation: "PolicyExplanation") -> None:
    decision = explanation.decision
    shown = f", shown as {decision.return_mode}" if question == "view" and decision.decision != "deny" else ""
    say(f"{decision.decision} ({decision.reason_code}){shown}, under {explanation.policy.version}")
    if explanation.within_reach is False:
        say("The memory is out of this caller's reach, so the request is refused whatever policy says.")
    if decision.reason_code == "policy_denied" and not decision.applied_rules:
        say("No rule permits it.")
    for rule in explanation.rules:
        say(f"\nLine {rule.line}:\n{rule.text.expandtabs(4)}")
    if decision.applied_rules and not explanation.rules:
        say(f"Rules: {', '.join(decision.applied_rules)}")
    if explanation.policy.problem:
        warn(f"memwarden: not reloaded: {explanation.policy.problem}")
