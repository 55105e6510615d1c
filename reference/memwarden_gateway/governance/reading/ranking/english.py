"""What ranking knows of English, beyond its stemmer and stop words."""

import re
from functools import lru_cache

from memwarden_adapters.text.analysis import Analyser, Clause

# Forms that are as often another word, such as "left", "rose" and "ground", are not listed.
_IRREGULAR = """
become became, begin began begun, bite bitten, blow blew blown, break broke broken, bring brought, build built,
buy bought, catch caught, choose chose chosen, come came, deal dealt, dig dug, draw drew drawn, drink drank drunk,
drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown,
forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given,
go goes went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known,
lead led, learn learnt, lend lent, lose lost, make made, mean meant, meet met, pay paid, ride rode ridden, run ran,
say said, see saw seen, seek sought, sell sold, send sent, shake shook shaken, shoot shot, sing sang sung, sit sat,
sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, swim swam swum, take took taken,
teach taught, tell told, think thought, throw threw thrown, understand understood, wake woke woken, wear wore worn,
win won, write wrote written,
child children, foot feet, knife knives, man men, mouse mice, person people, tooth teeth, wife wives, woman women
"""
_TIME = b"""
yesterday today tonight tomorrow ago recently last next since week weeks weekend weekends month months year years
monday tuesday wednesday thursday friday saturday sunday
january february april june july august september october november december
"""
_TIME_WORDS = frozenset(_TIME.split()) | {b"%d" % year for year in range(1900, 2100)}
_WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256)).lower()
_ASKS_WHEN = re.compile(r"\W*(?:(?:since )?when|how long|(?:[io]n )?wh(?:at|ich) (?:year|month|day|date))\b", re.I)


def is_english(analyser: Analyser) -> bool:
    return analyser.language == "english"


def asks_when(query: str) -> bool:
    return _ASKS_WHEN.match(query) is not None


def tells_time(text: str) -> bool:
    # Several times quicker than a regular expression, and every memory is read on its partition's first search.
    return not _TIME_WORDS.isdisjoint(text.encode().translate(_WORDS_ONLY).split())


@lru_cache(maxsize=4)
def other_forms(analyser: Analyser) -> dict[tuple[int, ...], list[Clause]]:
    """By a clause's tokens, the forms of its word that no stemmer finds."""
    words = map(analyser.parse_query, _IRREGULAR.split(",")) if is_english(analyser) else ()
    return {form.tokens: [other for other in forms if other is not form] for forms in words for form in forms}
