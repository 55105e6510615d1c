"""Recognises personal data by its shape and, where it has them, its check digits."""

import re
from collections.abc import Callable, Iterator

from ....policy.hook import Finding

_ALONE, _ENDS = r"(?<![\w+/.=-])", r"(?![\w/]|[.-]\w)"
_DNI_LETTERS = "TRWAGMYFPDXBNJZSQVHLCKE"


def _digits(text: str) -> list[int]:
    return [int(character) for character in text if character.isdigit()]


def _passes_luhn(text: str) -> bool:
    digits = _digits(text)[::-1]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _is_iban(text: str) -> bool:
    """The pattern may have run on into the next word, so each group's end is tried."""
    groups = text.split()
    for code in ("".join(groups[:size]) for size in range(len(groups), 0, -1)):
        if len(code) >= 15 and int("".join(str(int(each, 36)) for each in code[4:] + code[:4])) % 97 == 1:
            return True
    return False


def _is_chinese_id(text: str) -> bool:
    values = [*_digits(text[:17]), 10 if text[17] in "Xx" else int(text[17])]
    return sum(value << place for place, value in enumerate(reversed(values))) % 11 == 1


def _is_spanish_id(text: str) -> bool:
    return _DNI_LETTERS[int(text[:8].translate(str.maketrans("XYZ", "012"))) % 23] == text[-1]


def _is_cpf(text: str) -> bool:
    digits = _digits(text)
    sums = {size: sum(digit * (size + 1 - place) for place, digit in enumerate(digits[:size])) for size in (9, 10)}
    return all(total * 10 % 11 % 10 == digits[size] for size, total in sums.items())


def _alone(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{_ALONE}(?:{pattern}){_ENDS}", re.ASCII)


_CARD = r"(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|35\d\d|6[0245]\d\d)(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5}"
_SHAPES: tuple[tuple[Finding, re.Pattern[str], Callable[[str], bool]], ...] = (
    ("email", re.compile(r"(?<=[\w+-])@(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24}+(?![\w-]|:\w)"), bool),
    ("phone", _alone(r"\+[1-9](?:[ ().-]{0,2}\d){7,14}"), bool),
    ("phone", _alone(r"(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])[2-9]\d\d[.-]\d{4}"), bool),
    ("phone", re.compile(r"(?ai)\b(?:(?:tele)?phone|tel|mobile)\b[a-z :.]{1,16}\(?\d(?:[ ().-]{0,2}\d){8,12}\b"), bool),
    ("card_number", _alone(_CARD), _passes_luhn),
    ("iban", _alone(r"[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?"), _is_iban),
    # The United States, the United Kingdom, China, Spain and Brazil.
    ("national_id", _alone(r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}"), bool),
    ("national_id", _alone(r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z](?: ?\d\d){3} ?[A-D]"), bool),
    ("national_id", _alone(r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]"), _is_chinese_id),
    ("national_id", _alone(r"[\dXYZ]\d{7}-?[A-Z]"), _is_spanish_id),
    ("national_id", _alone(r"\d{3}\.\d{3}\.\d{3}-\d\d"), _is_cpf),
)


def personal_data_in(text: str) -> Iterator[Finding]:
    for kind, pattern, is_valid in _SHAPES:
        if any(is_valid(found[0]) for found in pattern.finditer(text)):
            yield kind
