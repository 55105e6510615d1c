"""Finds credentials in text. Every pattern here takes time in proportion to the text's length."""

import re
import string
from collections.abc import Callable
from functools import cache, partial

from .vendors import vendor_patterns

PLACEHOLDER = re.compile(r"\[REDACTED:([a-z_]{1,40})\]")

_SHORTEST_TOKEN = 20
_IN_TOKEN = (string.ascii_letters + string.digits + "_-+/=.:~%\\").encode()
_SHAPES = bytes(ord("x") if byte in _IN_TOKEN else ord(" ") for byte in range(256))
_LONG_RUN = b"x" * _SHORTEST_TOKEN
_HAS_CUE = re.compile(rb"pass[wp]|pwd|private[ -]|://[^/ ]*@|authorization|xox[bpras]-").search

_KEY_NAME = (
    r"(?:(?:api|access|account|secret|private|subscription)[_-]?key|(?:client|api|app)[_-]?secret"
    r"|(?:api|access|auth|bearer|bot|refresh|session)[_-]?token)"
)
_PASSWORD_NAME = r"(?:password|passwd|passphrase|pwd)"
_ASSIGNED = r"""\\?["']?[ \t]{0,8}+(?::=|=>|[:=])[ \t]{0,8}+"""
_KEY_VALUE = rf"[\w+/=~-](?:[\w+/=~-]|\.(?=[\w+/=~-])){{{_SHORTEST_TOKEN - 1},}}+"
# A variable, a template, a mask or a path stands where a password would, and is none.
_NO_STAND_IN = r"(?![<{/~]|\$[{(]|(?-i:[$%][A-Z_]++(?![a-z]))|\*\*\*|\[REDACTED:)"
_PEM_START = r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_PEM_END = r"-{4,5} ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_BREAK = r"(?:\s|\\[nr])"

_FLAGS = re.ASCII | re.IGNORECASE
_PRIVATE_KEY = re.compile(
    rf"{_PEM_START}(?:(?:[^-]++|-(?!---))*+{_PEM_END}"
    # One that was cut short ends where its lines of base64 do.
    rf"|(?:{_BREAK}*+[\w-]{{1,20}}: (?:[^\n\\-]|-(?!---)){{1,80}}+)*+(?:{_BREAK}*+[\w+/=]{{16,}}+)++)"
    rf"|Private-Lines: \d{{1,3}}(?:{_BREAK}++[\w+/=]{{16,}}+)++",
    re.ASCII,
)
_URL_PASSWORD = re.compile(
    rf"""://[^\s/:?#"<>\[\]]*+:(?!\d{{1,5}}[?#,;)\]']){_NO_STAND_IN}"""
    r"""(?P<secret>[^\s/@"]++(?:@[^\s/@"=,;]*+(?=@))*+)@(?!sha256:)""",
    _FLAGS,
)
_AUTHORIZATION = re.compile(
    rf"""(?:\bbearer|(?P<header>authorization{_ASSIGNED}\\?["']?(?:basic|bearer|token))) {{1,4}}"""
    rf"(?P<secret>{_KEY_VALUE}|(?(header)[\w+/=-]{{12,}}+|(?!)))",
    _FLAGS,
)
_NAMED_KEY = re.compile(rf"""{_KEY_NAME}{_ASSIGNED}\\?["']?(?P<secret>{_KEY_VALUE})""", _FLAGS)
_NAMED_PASSWORD = re.compile(
    rf"""{_PASSWORD_NAME}{_ASSIGNED}(?P<quote>\\?["'])?{_NO_STAND_IN}"""
    r"""(?P<secret>(?(quote)[^\s"'\\]{6,}+|(?:[^\s"'\\;,&.()\[\]]|[.&](?=\w++(?!=))){6,}+))""",
    _FLAGS,
)
_LAST_WORDS_OF_NAMES = re.compile(rb"key|secret|token").finditer
_NAMES_A_KEY = re.compile(rf"{_KEY_NAME}\Z", _FLAGS).search
_NAMES_A_PASSWORD = re.compile(rf"{_PASSWORD_NAME}\Z", _FLAGS).search
_IS_KEY = re.compile(_KEY_VALUE, _FLAGS).fullmatch
_IS_PASSWORD = re.compile(rf"{_NO_STAND_IN}[!-~]{{6,}}", _FLAGS).fullmatch
_IS_PLAIN_SK = re.compile(r"sk-[A-Za-z0-9]{20}").match
_IS_SLACK_STAND_IN = re.compile(r"xox.(?:-[a-z]++){2,}").fullmatch
_HAS_BASE64 = re.compile(r"[A-Za-z0-9+/]{16}").search
_HAS_DIGIT = re.compile(r"[0-9]").search
_HAS_DIGIT_OR_SIGN = re.compile(r"[0-9]|[!@#$%^&*][A-Za-z]").search
_HAS_LETTER = re.compile(r"[A-Za-z]").search
_IS_WORDS = re.compile(r"(?:[a-z]++|[A-Z]++|[0-9]++)(?:[-_./](?:[a-z]++|[A-Z]++|[0-9]++))*+").fullmatch


def may_hold_credential(text: bytes) -> bool:
    """A quick look at text, or at JSON that holds it. It must be true wherever one of the patterns matches."""
    lower, shapes = text.lower(), text.translate(_SHAPES) + b" "
    if _HAS_CUE(lower):
        return True
    if (start := shapes.find(_LONG_RUN)) < 0:
        return False
    # Most long words are ids and addresses.
    while start >= 0:
        end = shapes.find(b" ", start)
        word = text[start:end].decode()
        if "\\" in word or _vendor_tokens().search(word):
            return True
        start = shapes.find(_LONG_RUN, end)
    ends = (found.end() for found in _LAST_WORDS_OF_NAMES(lower))
    return b"bearer" in lower or any(_NAMES_A_KEY(lower[max(end - 20, 0) : end].decode("latin-1")) for end in ends)


def without_credentials(text: str, name: str = "") -> str:
    """`name` is the key whose value the text is."""
    # One replacement can uncover another, and a second screening must find nothing left to do.
    while (replaced := _replace_once(text)) != text:
        text = replaced
    if name and not PLACEHOLDER.search(text):
        if _NAMES_A_PASSWORD(name) and _IS_PASSWORD(text) and _is_password_like(text):
            return _placeholder("password")
        if _NAMES_A_KEY(name) and _IS_KEY(text) and _is_random(text):
            return _placeholder("api_key")
    return text


def _replace_once(text: str) -> str:
    if not may_hold_credential(text.encode()):
        return text
    if "PRIVATE KEY" in text or "Private-Lines" in text:
        text = _PRIVATE_KEY.sub(partial(_replace, "private_key", _HAS_BASE64), text)
        text = re.sub(_PEM_START, _placeholder("private_key"), text)
    text = _URL_PASSWORD.sub(partial(_replace, "url_password", bool), text)
    text = _vendor_tokens().sub(_replace_token, text)
    lower = text.lower()
    if "bearer" in lower or "authorization" in lower:
        text = _AUTHORIZATION.sub(partial(_replace, "authorization", _is_random), text)
    if "key" in lower or "secret" in lower or "token" in lower:
        text = _NAMED_KEY.sub(partial(_replace, "api_key", _is_random), text)
    if "pass" in lower or "pwd" in lower:
        text = _NAMED_PASSWORD.sub(partial(_replace, "password", _is_password_like), text)
    return text


@cache
def _vendor_tokens() -> re.Pattern[str]:
    """A token starts a word, perhaps after an escape such as \\n or %3D, and never deep inside encoded data."""
    start = rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{{2}}))(?=[\w+/=.:-]{{{_SHORTEST_TOKEN}}}|xox[bpras]-)"
    choices = "|".join(rf"(?:{pattern})[\w-]*+(?P<{kind}>)" for kind, pattern in vendor_patterns().items())
    return re.compile(rf"{start}(?<![\w-]{{40}})(?:{choices})", re.ASCII)


def _replace_token(found: re.Match[str]) -> str:
    return found[0] if found.lastgroup is None or _is_a_name(found) else _placeholder(found.lastgroup)


def _is_a_name(found: re.Match[str]) -> bool:
    """These shapes are loose enough to fit a branch name or a dotted class name."""
    if found.lastgroup == "discord_token":
        return not _HAS_DIGIT(found[0])
    if found.lastgroup == "slack_token":
        return bool(_IS_SLACK_STAND_IN(found[0]))
    return found.lastgroup == "api_key" and not (_IS_PLAIN_SK(found[0]) or _is_random(found[0]))


def _replace(kind: str, is_secret: Callable[[str], object], found: re.Match[str]) -> str:
    start, end = found.span(found.re.groupindex.get("secret", 0))
    text = found.string
    if not is_secret(text[start:end]):
        return found[0]
    return text[found.start() : start] + _placeholder(kind) + text[end : found.end()]


def _placeholder(kind: str) -> str:
    return f"[REDACTED:{kind}]"


def _is_password_like(value: str) -> bool:
    return bool(_HAS_LETTER(value) and _HAS_DIGIT_OR_SIGN(value)) and not _IS_WORDS(value)


def _is_random(value: str) -> bool:
    """Not a word or a variable's name: it has digits among its letters, or changes case very often."""
    if _HAS_DIGIT(value):
        return bool(_HAS_LETTER(value)) and not _IS_WORDS(value)
    return len(value) < 4 * len(re.findall("[A-Z]", value)) < 3 * len(value)
