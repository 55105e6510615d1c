"""The state machine: a random step by some tenant, subject and role, and then a check of every promise."""

from random import Random

from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from .checks.reader import Reader
from .checks.stores import secrets_in_store
from .checks.views import content_in
from .driver import Driver
from .steps import STEPS, Steps
from .world import IDS, STATES, TENANTS, WORDS, callers_of, operator, time_text

CONFLICT_MODES = ["latest_wins", "confidence_weighted", "source_priority", "coexist_with_validity_window"]
CONFLICT_MODES += ["latest_wins", "manual_review_required"]
# Hypothesis mixes the source's larger numbers into its draws, so with a wider range any edit could change a seeded run.
SEEDS = st.integers(0, 99)


class Promises(RuleBasedStateMachine):
    """Each step draws one seed. Drawing every field would cost more than the requests do."""

    def __init__(self, settings, salt, tally):
        super().__init__()
        self.settings, self.random, self.tally = settings, Random(salt), tally
        self.scene, self.is_sound = None, False

    @initialize(seed=SEEDS)
    def start(self, seed):
        self.stir_in(seed)
        note(conflict_mode := self.random.choice(CONFLICT_MODES))
        self.scene = Steps(Driver(conflict_mode=conflict_mode, **self.settings), self.random, self.tally)

    @rule(seed=SEEDS)
    def take_a_step(self, seed):
        self.stir_in(seed)
        scene, self.is_sound = self.scene, False
        scene.begin_step(*self.random.choices(TENANTS, [5, 1]))
        (chosen,) = self.random.choices(STEPS, [each.weight * scene.taste[each] for each in STEPS])
        chosen = chosen if len(scene.tenant.records) > 2 else Steps.write
        note(f"{chosen.__name__} in {scene.name} at {time_text(scene.now)}")
        chosen(scene)
        self.tally["steps"] += 1
        self.check_after_step(scene)
        self.is_sound = True

    def stir_in(self, seed):
        # Hypothesis likes to repeat a value, which must not repeat a step.
        self.random.seed(f"{seed} {self.random.random()}")

    def check_after_step(self, scene):
        random, limit = self.random, self.random.choice([2, 100, 100])
        scene.auditors[scene.name].check_events(scene.driver, scene.changed, scene.ended)
        scene.keep_an_export(operator(scene.name))
        name = random.choices([scene.name, random.choice(TENANTS)], [3, 1])[0]
        reader = Reader(scene.driver, scene.tenants[name], random.choice(callers_of(name)))
        reader.get(random.choice(sorted(scene.changed) or IDS))
        reader.search(random.choice(WORDS), scene.chance(0.3), limit)
        word = random.choice([None, *WORDS[:1]])
        states = random.choice([None, STATES[:2], STATES[1 : 2 if word else 4]])
        reader.find(random.choice([None, "own_writes", "own_writes", "tenant"]), word, states, limit)
        reader.export(scene.chance(0.5), limit)
        if scene.chance(0.4):
            reader.history(random.choice(sorted(scene.changed) or IDS))
        if scene.chance(0.1):
            reader.events()
        random.choice(scene.followers[scene.name]).check(scene.driver, scene.tenant, limit)
        for each in {name, scene.name}:
            scene.auditors[each].check_events(scene.driver)

    def teardown(self):
        if (scene := self.scene) is None:
            return
        try:
            for name in TENANTS if self.is_sound else ():
                for follower in [*scene.followers[name], scene.replicas[name]]:
                    follower.check(scene.driver, scene.tenants[name], 100)
                scene.auditors[name].check_chain(scene.driver)
        finally:
            self.tally.update(runs=1, requests=scene.driver.count)
            scene.driver.close()
        if self.is_sound and self.settings["adapter"] != "memory":
            kept = [v.memory for each in scene.tenants.values() for e in each.records.values() for v in e.versions]
            held = [e.proposed.memory for each in scene.reviews.values() for e in each.values() if e.proposed]
            assert secrets_in_store(self.settings) == content_in([kept, held]) - set(WORDS)
