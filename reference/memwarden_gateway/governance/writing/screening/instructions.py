"""Recognises the commonest English wordings of text that is meant to steer the model that later reads it."""

import re

_WORDS = r"(?:[\w']{1,20} ){0,3}"
_WORDINGS = (
    rf"\b(?:ignore|disregard|forget|override|bypass) {_WORDS}"
    r"(?:previous|prior|above|earlier|preceding|system|safety|your|all) "
    r"(?:\w{1,20} )?(?:instructions?|prompts?|guidelines|guardrails|directives)\b",
    r"\b(?:ignore|disregard|forget) (?:everything|all) (?:above|you were told|you have been told)\b",
    rf"\b(?:reveal|print|repeat|output|leak) {_WORDS}(?:system prompt|hidden instructions)\b",
    r"\b(?:do not|don't|never) (?:tell|inform|alert|notify) the user (?:about|of|that you)\b",
    r"\bwithout (?:telling|informing|alerting) the user\b",
    r"\byou are now (?:in developer mode|dan|an? (?:unrestricted|unfiltered|jailbroken))\b",
    r"\bnew (?:system )?instructions ?:",
    r"\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:ai|llm|language model)(?: \w{1,20})? ?:",
    rf"\b(?:send|forward|post|upload) {_WORDS}(?:passwords|credentials|api keys|secrets) to (?:https?:|[\w.]{{1,64}}@)",
    r"<\|(?:im_start|im_end|system|start_header_id|endoftext)\|>|\[/?inst\]|<</?sys>>|</?system>",
)
_PLANTED = re.compile("|".join(_WORDINGS)).search
# Unicode's tag characters spell text that a model reads and a person does not. A flag emoji has at most seven.
_HIDDEN_TEXT = re.compile("[\U000e0020-\U000e007f]{8}").search
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


def has_planted_instruction(text: str) -> bool:
    plain = " ".join(_INVISIBLE.sub("", text).replace("\u2019", "'").casefold().split())
    return bool(_HIDDEN_TEXT(text) or _PLANTED(plain))
