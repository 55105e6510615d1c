"""Keeps sensitive content from a person who may read it, until they ask to. It only ever narrows what policy gave."""

from memwarden.protocol import AccessDecision, ReturnMode

VEILED = "veiled"


def veiled(decision: AccessDecision, sensitivity: str) -> AccessDecision:
    if decision.decision == "deny" or sensitivity not in ("confidential", "restricted"):
        return decision
    # A mask shows the content's keys, which a caller who was given only a summary may not see.
    can_mask = sensitivity == "confidential" and decision.return_mode in ("raw", "masked")
    mode: ReturnMode = "masked" if can_mask else "metadata_only"
    if mode == decision.return_mode:
        return decision
    return AccessDecision(decision="redact", reason_code=VEILED, applied_rules=decision.applied_rules, return_mode=mode)
