"""These commands show a set-up fairly: trained from the start, and on its median seed."""

from dataclasses import dataclass, replace

from render.commands.boards import Boards
from render.commands.group import CommandGroup
from render.seeds import pretrained
from render.seeds.progress import typical_among, typical_reach
from render.seeds.seeds import PendingSwitch, Seeds, edits_and_bookmarks
from render.state.player import WATCHABLE
from render.state.view import COMPARE
from sim.experiments.samples import Sample
from sim.history.branches import Branch
from sim.history.comparison import MOST_BOARDS
from sim.history.set_ups import branch_of
from sim.history.timeline import Timeline
from sim.running.transfer import current_scenario
from sim.scenarios.pretrained import LEARNER
from sim.scenarios.scenario import Scenario
from sim.storage.pretrained import is_pretrained
from sim.strategies.weights import MUTUALISM, SELFISH
from sim.support.errors import UserError
from sim.support.slicing import Job, silently


@dataclass
class Showcase(CommandGroup):
    _seeds: Seeds
    _boards: Boards

    @property
    def is_on(self) -> bool:
        """Say whether a swap would now be followed by training."""
        return self._view.auto_train and self._is_watched

    @property
    def _is_watched(self) -> bool:
        return self._view.is_presentation and self._player.playing and not self._view.steering

    def toggle(self) -> None:
        self._view.auto_train = not self._view.auto_train
        self._notices.say(
            "While the run plays, a swap now trains its learner."
            if self._view.auto_train
            else "A swap now only swaps. T trains."
        )

    def train(self) -> None:
        self._player.drop_job()
        self._seeds.pending = None
        self._player.train(as_time_lapse=self.is_on)

    # Comparing

    def compare_learners(self) -> None:
        """Give each learner a board, with the strategy in use. The user's own come first.

        Our network is left out: pretrained it would be no fair match, and from blank it is slow.
        """
        now = current_scenario(self._run.simulation)
        fitting = [name for name in now.learners if _fits(now, name)]
        rivals = (name for name in fitting if not is_our_network(now, name))
        chosen = sorted(rivals, key=lambda name: now.learners[name].built_in)[:MOST_BOARDS]
        self._compare([_with_learner(now, name) for name in fitting if name in chosen])
        if rest := " or ".join(now.learners[name].title for name in fitting if name not in chosen):
            self._notices.say(f"There is no board left for {rest}. A number key swaps one in.")

    def compare_strategies(self) -> None:
        if len(self._run.simulation.agents) == 1:
            raise UserError("A lone agent has nobody else's reward to count. Add one with E.")
        now = current_scenario(self._run.simulation)
        self._compare([now.with_strategies(name) for name in (SELFISH, MUTUALISM)])

    def _compare(self, set_ups: list[Scenario]) -> None:
        """Train each set-up on a board of its own, until the seeds show which run is its median."""
        run = self._run
        branches = [set_up_branch(run.timeline, each, run.simulation.seed, 0) for each in set_ups]
        self._player.prepare_for_change()
        run.keep(run.current)
        original = run.timeline
        self._view.layout, self._view.edits_one_agent = COMPARE, False

        def showing() -> Job[None]:
            yield from run.showing(original, branches, 0)
            self._seeds.pending = PendingSwitch(original, edits_and_bookmarks(run))
            if any(entry.step for entry in original.log) and not self._notices.current:
                self._notices.offer_undo("The run that was here is kept as a branch.")

        self.jump_and_play(showing(), train=True)

    # Putting other seeds on the boards

    def show_seed(self, number: int, seed: int) -> None:
        """Put one of a board's sampled runs on that board."""
        self._boards.switch(number)
        self.play_run(self._seeds.sample(number), seed)

    def play_run(self, sample: Sample, seed: int) -> None:
        """Play a sample's trained run on the current board. The old run is kept as a branch."""
        self._seeds.pending = None
        self.jump_and_play(self._going_to_run(sample, seed, self._run.timeline))

    def _going_to_run(self, sample: Sample, seed: int, original: Timeline) -> Job[None]:
        run = self._run
        steps = next(each.steps for each in sample.runs if each.seed == seed)
        if run.forked:  # Taking the other boards back could undo the edits that set them apart.
            steps = max(steps, run.timeline.step)
        return run.switching(set_up_branch(original, sample.scenario, seed, steps), steps, original)

    def show_median(self) -> None:
        """Put its median run on each board on show."""
        run, seeds = self._run, self._seeds
        every_board = seeds.compares_boards and run.forked
        if not all(each.done for each in (seeds.of_boards if every_board else [seeds.sample()])):
            raise UserError("The seeds are not all trained yet. D starts and stops them.")
        if every_board:
            self.jump_and_play(self._then_typical_episode(self.going_to_median(run.timeline)))
        else:
            self.show_seed(run.current, seeds.sample().typical.seed)

    def update(self) -> None:
        """Switch to the median runs, if they are ready and still wanted."""
        seeds, player, pending = self._seeds, self._player, self._seeds.pending
        if not pending or player.job:
            return
        # The runs on the boards only stand in, but a person who has changed them keeps them.
        changed = edits_and_bookmarks(self._run) != pending.boards
        awaited = [seeds.sample()] if pending.alone else seeds.of_boards
        if changed or player.speed > WATCHABLE or not self._is_watched:
            seeds.pending = None
        elif pending.opening:
            return
        elif not seeds.wanted or any(each.error for each in awaited):
            seeds.pending = None
        elif not all(each.done for each in awaited) or player.training:
            return
        elif pending.alone:
            job = self._going_to_run(seeds.sample(), seeds.sample().typical.seed, pending.original)
            self.jump_and_play(self._then_typical_episode(job), unasked=True)
        else:
            job = self.going_to_median(pending.original)
            self.jump_and_play(self._then_typical_episode(job), unasked=True)

    def going_to_median(self, original: Timeline, *, from_the_start: bool = False) -> Job[None]:
        """Put its median run on each board. Undo then goes back to `original`."""
        run, samples = self._run, self._seeds.of_boards
        steps = 0 if from_the_start else max(each.typical.steps for each in samples)
        branches = [
            set_up_branch(original, each.scenario, each.typical.seed, steps) for each in samples
        ]
        if original is run.timeline:  # The other boards' runs are kept as branches too.
            original = original.fork()
            for board in run.boards:
                original.absorb(board)
        return run.showing(original, branches, steps)

    def _then_typical_episode(self, job: Job[None]) -> Job[None]:
        """Do a job, and then seek an episode near the median, as a single one can mislead."""
        yield from job
        self._seeds.pending, run = None, self._run
        count = typical_reach(run.simulation)
        if run.forked and count and not run.simulation.world.judged_by_outcome:
            ahead = run.copy()
            yield from silently(ahead.training(count), 1)
            boards = [each.simulation for each in ahead.boards]
            if found := typical_among(boards, run.timeline.step):
                yield from silently(run.seeking(found.start), 1)

    def jump_and_play(self, job: Job[None], *, train: bool = False, unasked: bool = False) -> None:
        player = self._player

        def then_playing() -> Job[None]:
            yield from job
            if train and not all(
                pretrained.all_use_pretrained(e.simulation) for e in self._run.boards
            ):
                player.play()
                player.train(as_time_lapse=True)
            else:
                player.present()

        self._view.steering = False
        player.jump("Replaying", then_playing(), unasked=unasked)


def set_up_branch(timeline: Timeline, set_up: Scenario, seed: int, steps: int) -> Branch:
    """Return a branch of the run that has this set-up and seed from the very start."""
    if timeline.start:
        raise UserError(
            "This run began under other code or rules, so it cannot show another seed. "
            "Press Shift+N for a new run."
        )
    episodes = timeline.simulation.value("episodes")
    if pretrained.pretrained_agents(set_up) and set_up.episodes != episodes:  # as in a dilemma
        set_up = set_up.with_setting("episodes", episodes)
    return branch_of(timeline.simulation.first_scenario, set_up, seed, steps)


def _with_learner(set_up: Scenario, learner: str) -> Scenario:
    """Give every agent this learner, and keep its strategy."""
    plans = []
    for agent, plan in enumerate(set_up.agents):
        start = None if is_pretrained(set_up, agent) else plan.start
        plans.append(replace(plan, learner=learner, strategy=set_up.weights(agent), start=start))
    return replace(set_up, agents=tuple(plans))


def is_our_network(scenario: Scenario, learner: str) -> bool:
    return learner == LEARNER and scenario.learners[learner].built_in


def _fits(scenario: Scenario, learner: str) -> bool:
    try:
        scenario.check_pairing(0, learner)
    except UserError:
        return False
    return True
