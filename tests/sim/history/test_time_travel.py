"""Whatever is done to a run, it must equal a straight run with the same edits."""

import tempfile
from functools import lru_cache
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.inspection.present.explanation import explain
from sim.plugins.built_in import LEARNERS, WORLDS
from sim.running.edits import ChangeSetting, Forget, SetStrategy, Steer, SwapLearner, apply_edit
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.storage.saved_runs import open_run, save_run
from sim.strategies.weights import STRATEGIES
from sim.support.slicing import finish

agents = st.sampled_from([(0,), (1,), (0, 1)])
stances = st.sampled_from(list(STRATEGIES.values()))
edits = st.one_of(
    st.builds(SwapLearner, agents, st.sampled_from(list(LEARNERS))),
    st.builds(
        ChangeSetting, agents, st.sampled_from(["alpha", "gamma", "epsilon"]), st.floats(0, 1)
    ),
    st.builds(ChangeSetting, agents, st.just("view"), st.sampled_from(["own", "full"])),
    st.builds(ChangeSetting, agents, st.just("max_steps"), st.integers(1, 200)),
    st.builds(Forget, agents),
    st.builds(Steer, agents, st.integers(0, 3)),
)


@lru_cache(maxsize=8)  # Both invariants, and often the next rule, ask for the same runs.
def straight_run(world, seed, entries, last):
    run = Simulation(load_scenario(world), seed)
    for step, edit in entries:
        run.advance(step - run.step)
        apply_edit(run, edit)
    run.advance(last - run.step)
    return run


class TimeTravel(RuleBasedStateMachine):
    """The model is, for each side, a stack of lists of (step, edit), which undo pops."""

    @initialize(world=st.sampled_from(list(WORLDS)), seed=st.integers(0, 9))
    def begin(self, world, seed):
        self.world, self.seed = world, seed
        self.run = Comparison(Timeline(Simulation(load_scenario(world), seed)))
        self.step, self.stacks = 0, [[([], 0)]]

    @rule(steps=st.sampled_from([1, 7, 150, 60_000]))
    def play(self, steps):
        self.run.advance(steps)
        self.step += steps

    @rule()
    def back(self):
        self.step = max(self.step - 1, 0)
        finish(self.run.seeking(self.step))

    @rule(share=st.floats(0, 1))
    def seek(self, share):
        self.step = round(share * self.run.timeline.end)
        finish(self.run.seeking(self.step))

    @rule(edit=edits)
    def edit(self, edit):
        self.run.edit(edit)
        stack = self.stacks[self.run.current]
        past = [entry for entry in stack[-1][0] if entry[0] <= self.step]
        stack.append(([*past, (self.step, edit)], self.step))

    @rule(stance=stances, agents=agents)
    def set_strategy(self, stance, agents):
        self.edit(SetStrategy.to(stance, agents, len(self.run.simulation.agents)))

    @precondition(lambda self: len(self.stacks[self.run.current]) > 1)
    @rule()
    def undo(self):
        finish(self.run.undoing())
        self.step = self.stacks[self.run.current].pop()[1]

    @rule(side=st.integers(0, 1))
    def fork_or_keep(self, side):
        if self.run.forked:
            self.run.keep(side)
            self.stacks = [self.stacks[side][-1:]]
        else:
            self.run.fork()
            self.run.current = side
            self.stacks.append(list(self.stacks[0]))

    @rule()
    def save_and_open(self):
        with tempfile.TemporaryDirectory() as folder:
            save_run(self.run.timeline, Path(folder, "run.symbio"))
            opened = open_run(Path(folder, "run.symbio")).timeline
        assert opened.end == self.run.timeline.end
        self.stacks = [self.stacks[self.run.current][-1:]]
        self.run = Comparison(opened)

    @invariant()
    def equals_a_straight_run(self):
        for side, stack in zip(self.run.boards, self.stacks, strict=True):
            straight, present = self.straight(stack[-1][0], self.step), side.simulation
            assert (present.step, present.digest()) == (self.step, straight.digest())
            assert (present.state.curve == straight.state.curve).all()
            assert (present.state.recent == straight.state.recent).all()
            assert explain(present, 1) == explain(straight, 1)

    @invariant()
    def forks_part_where_their_moves_first_differ(self):
        if self.run.forked:
            parted = self.run.divergence and self.run.divergence.step
            assert self.alike(self.step if parted is None else parted - 1)
            assert parted is None or not self.alike(parted)

    def alike(self, step):
        return len({self.straight(stack[-1][0], step).world.moves for stack in self.stacks}) == 1

    def straight(self, entries, last):
        past = tuple(entry for entry in entries if entry[0] <= last)
        return straight_run(self.world, self.seed, past, last)


TestTimeTravel = TimeTravel.TestCase
TestTimeTravel.settings = settings(max_examples=20, stateful_step_count=20)
