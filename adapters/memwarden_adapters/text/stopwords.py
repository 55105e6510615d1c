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

# Accents are ignored, so a word is left in if it then spells a telling one: "te" and "té", "schon" and "schön".
_OTHERS = {
    "danish": """
        en et den det de denne dette jeg mig min mit mine du dig din han ham hans hun hende hendes vi os vores
        er var har havde kan skal vil hvad hvem hvor hvornår hvorfor hvordan hvilken
        og eller men hvis at som ikke af fra i med om på til for
    """,
    "dutch": """
        de het een dit dat deze die ik me mij mijn jij je jouw u hij hem zij ze haar wij we ons onze hun
        ben is zijn was waren heb hebt heeft hebben had wordt wat wie waar wanneer waarom hoe welke
        en of maar als dan niet er ook aan bij in met naar om op over te uit van voor
    """,
    "french": """
        le la les un une des du de ce cet cette ces je tu il elle on nous vous ils elles me te se lui leur
        mon ma mes ta sa ses notre votre suis es est sont était ai as a avons avez ont avait c'est j'ai qu'il
        qui que quoi quel quelle quels quelles quand comment pourquoi qu'est
        et ou si ne pas au aux avec chez dans en par pour sur y
    """,
    "german": """
        der die das den dem des ein eine einen einem einer eines dies diese dieser dieses
        ich mich mir mein meine du dich dir dein deine er ihn ihm sein seine sie ihr ihre es wir uns sich
        bin bist ist sind war waren habe hast hat haben hatte wird werden kann was wer wen wem wann wo warum wie
        welche welcher welches und oder aber wenn dass als nicht auch
        am an auf aus bei für im in mit nach von zu zum zur
    """,
    "italian": """
        il lo la i gli le un uno una questo questa quello quella io tu lui lei noi voi loro mi ti si ci
        mio mia tuo tua suo sua sono è era ho hai ha hanno che chi cosa quale quando dove come perché
        e o ma se non a al alla con da dal dei del della delle di in nel nella per su sul
    """,
    "norwegian": """
        en ei et den det de denne dette jeg meg min mitt mine du deg din han ham hans hun henne hennes vi oss
        er var har hadde kan skal vil hva hvem hvor når hvorfor hvordan hvilken
        og eller men hvis at som ikke av fra i med om på til for
    """,
    "portuguese": """
        o a os as um uma este esta esse essa isso eu tu você ele ela nós eles elas me te se
        meu minha seu sua sou é foi era está tenho tem que quem qual quando onde como porque
        e ou mas não ao com da das de do dos em na nas no nos para pela pelo por
    """,
    "russian": """
        я меня мне мой моя ты тебя тебе он его ему она её мы нас нам вы вас вам они их им это этот эта
        был была было были есть что кто где когда почему как какой какая какие
        и а но или если не же ли бы в во для за из к на о об от по с со у
    """,
    "spanish": """
        el la los las un una unos este esta ese esa eso yo tú ella nosotros ellos ellas me se le les lo nos
        mi mis su sus soy es son era fue está están he ha han que quién cuál cuándo dónde cómo
        y o pero si no a al con de del en para por sobre
    """,
    "swedish": """
        en ett den det de denna detta jag mig min mitt mina du dig din han honom hans hon henne hennes vi oss
        var har hade kan ska vad vem när varför hur vilken och eller men om att som inte av från i med på till för
    """,
}

# Chinese particles and pronouns. They mark where a one-character word begins and ends.
HAN_FUNCTION_WORDS = "的了是在有和与也都很吗呢吧啊我你他她它们这那个什么谁哪"


def stop_words(language: str) -> frozenset[str]:
    return STOP_WORDS if language == "english" else frozenset(_OTHERS.get(language, "").split())
