"""Words too common to tell memories apart. They count only inside a phrase, or when a query has nothing else."""

# "us", "will" and "may" are left in, since they are also a country, a name and a month.
_ENGLISH = """
a an the this that these those some any each such
i me my mine myself we our ours you your yours yourself he him his himself she her hers herself
it its itself they them their theirs themselves
am is are was were be been being do does did doing have has had having
can could shall should would might must
what when where which who whom whose why how
and or but if so than then because while as nor not no
about at by for from in into of on onto to with
there here just very too also
i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd she's she'd it's they're they've
that's there's what's who's let's don't doesn't didn't isn't aren't wasn't weren't haven't hasn't can't won't
"""
STOP_WORDS = frozenset(_ENGLISH.split())

# Chinese particles and pronouns. They mark where a one-character word begins and ends.
HAN_FUNCTION_WORDS = "的了是在有和与也都很吗呢吧啊我你他她它们这那个什么谁哪"


def stop_words(language: str) -> frozenset[str]:
    return STOP_WORDS if language == "english" else frozenset()
