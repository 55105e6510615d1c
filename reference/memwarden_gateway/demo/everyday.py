"""What the assistants of an imaginary airship line know of its passengers. `{a|b}` is a choice of words."""

from typing import NamedTuple


class Topic(NamedTuple):
    agent: str
    sentences: dict[str, list[str]]
    """By the type of memory. Each follows a passenger's name."""


PASSENGERS = ("juniper", "pip", "marigold", "otto", "fennel", "wren", "barnaby", "clementine")

TOPICS = (
    Topic(
        "galley",
        {
            "preference": [
                "takes {smoked|jasmine|moonflower|nettle} tea with {honey|lemon|oat milk} at breakfast",
                "likes breakfast tea brewed {strong|weak|in a clay pot}, with {toast|scones|porridge}",
                "wants {plum|quince|cloudberry} jam and warm scones with afternoon tea",
                "prefers a {late|quiet|light} breakfast of {porridge|toast|pancakes} and honey",
                "asks the galley for {ginger|mint|chamomile} tea and honey before bed",
            ],
            "episodic_event": [
                "praised the galley's {pancakes|scones|porridge} with jam at breakfast",
                "sent back a {cold|bitter|spilled} pot of tea, and the galley brewed another",
                "bought a tin of {smoked|jasmine|nettle} tea and a jar of jam from the galley",
            ],
        },
    ),
    Topic(
        "concierge",
        {
            "preference": [
                "books a {port|starboard|stern} cabin with a {round|wide|bay} window",
                "wants a cabin with the bunk and window far from the {engines|stairs|lift}",
                "sleeps best in a {hammock|low bunk|top bunk} beside the cabin window",
                "asks for {two|three|four} pillows and a wool blanket on the cabin bunk",
                "keeps the cabin {cool|warm|dark}, with the window {ajar|shuttered} and a spare blanket",
            ],
            "episodic_event": [
                "swapped to a {larger|quieter|sunnier} cabin with a {window seat|double bunk}",
                "reported a {rattling|foggy|stuck} window above the bunk in the cabin",
            ],
        },
    ),
    Topic(
        "navigator",
        {
            "episodic_event": [
                "took the {dawn|noon|night} flight on the route to {Cloudhaven|Port Nimbus|Upper Drizzle}",
                "missed a flight to {Cloudhaven|Port Nimbus} when {fog|hail|wind} closed the route",
                "rebooked the {dawn|night} flight from Upper Drizzle by the {coastal|mountain} route",
                "waited out a {fog|wind|hail} delay before the flight left {Port Nimbus|Cloudhaven}",
            ],
            "preference": [
                "chooses the {coastal|mountain|polar} route even when the flight is longer",
                "wants a {telegram|carrier pigeon} about any flight delay or change of route",
            ],
            "semantic_fact": ["holds a season ticket for every flight on the {Cloudhaven|Port Nimbus} route"],
        },
    ),
    Topic(
        "concierge",
        {
            "semantic_fact": [
                "travels with a pet dragon called {Biscuit|Ember|Turnip|Soot|Pickle|Waffle}",
                "has a dragon that eats {charcoal|pickles|marshmallows} in the kennel",
                "renewed the pet permit for a {small|sleepy|elderly} dragon",
                "owns a fireproof {basket|leash|coat} for the pet dragon's kennel",
            ],
            "episodic_event": [
                "walked the dragon on a leash from the kennel at {sunrise|dusk|midnight}",
                "apologised after the pet dragon singed a kennel {door|curtain|keeper's hat}",
            ],
        },
    ),
    Topic(
        "purser",
        {
            "preference": [
                "pays each invoice in {silver acorns|copper buttons|gold acorns}",
                "wants the invoice and receipt {by post|in large print|itemised}",
                "has every refund paid as credit on the {next|yearly} invoice",
            ],
            "episodic_event": [
                "got a refund of {twelve|thirty|ninety} acorns after a mistake on an invoice",
                "asked the purser for a receipt for the {spring|autumn|winter} invoice",
                "paid the purser an overdue invoice, partly with {credit|a refund|acorns}",
            ],
        },
    ),
    Topic(
        "concierge",
        {
            "profile": [
                "is an amateur astronomer who charts {comets|moons|meteors} by telescope",
                "keeps a notebook of each comet seen through the observatory telescope",
            ],
            "preference": [
                "wants waking for any {comet|eclipse|meteor shower} seen from the observatory",
                "reserves the {brass|long|small} telescope in the observatory under clear stars",
            ],
            "episodic_event": [
                "spotted a {green|twin|faint} comet among the stars with the telescope",
                "gave an observatory talk on {comets|eclipses|meteors} and the southern stars",
            ],
        },
    ),
    Topic(
        "concierge",
        {
            "profile": ["plays the {cello|tuba|accordion|harp} in the ballroom orchestra"],
            "preference": [
                "requests a {slow|quick|Martian} waltz whenever the orchestra plays",
                "likes a ballroom seat {near|well away from} the orchestra at a concert",
            ],
            "episodic_event": [
                "danced the {last|first|longest} waltz at the ballroom concert",
                "rehearsed a {waltz|polka|lullaby} with the orchestra for the farewell concert",
            ],
        },
    ),
    Topic(
        "porter",
        {
            "semantic_fact": [
                "brings {two|five|nine} trunks and a hatbox as luggage",
                "marks each luggage trunk with a {red|striped|glowing} label",
            ],
            "preference": ["wants a porter to carry the {fragile|heavy|humming} luggage trunk upright"],
            "episodic_event": [
                "lost a {hatbox|trunk|umbrella}, which a porter found in the luggage hold",
                "left a {locked|dented|ticking} trunk with the porter in the luggage hold",
            ],
        },
    ),
)

# The second tenant, of which the first sees nothing.
LIGHTHOUSE = {
    "tamsin": [
        "Tamsin polishes the lighthouse lamp every morning",
        "Tamsin orders lamp oil by the barrel",
        "Tamsin trims the lamp wick at dusk",
        "Tamsin rows the supply boat at low tide",
    ],
    "gulliver": [
        "Gulliver moors the supply boat on the north side",
        "Gulliver reads the tide tables before taking the boat out",
        "Gulliver keeps a spare lamp lens under the stairs",
    ],
}
