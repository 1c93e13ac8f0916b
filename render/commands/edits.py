"""These commands edit the run on the current board."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from render.commands.group import CommandGroup
from sim.engine.layout import AGENT_NAMES
from sim.running import edits
from sim.running.transfer import current_scenario
from sim.scenarios.advice import idle_notices
from sim.strategies.weights import Stance
from sim.support.errors import UserError
from sim.support.settings import Value


@dataclass
class Edits(CommandGroup):
    _fit_view: Callable[[], None]

    @property
    def targets(self) -> edits.Agents:
        return self._view.targets(self._run.simulation)

    def make(self, edit: edits.Edit, *, continuing: bool = False) -> None:
        """Make any edit. One undo takes back a `continuing` edit together with the one before."""
        self._player.prepare_for_change()
        in_the_past = self._run.timeline.step < self._run.timeline.end
        self._run.edit(edit, continuing=continuing)
        self._fit_view()
        if in_the_past:
            self._notices.offer_undo("A new future starts here. The old one is kept as a branch.")

    # Learners

    def swapping_to(self, learner: str) -> edits.SwapLearner | None:
        """Return the edit that swaps to a learner, or None if the agents have it already."""
        if self._view.learners_in_use(self._run.simulation) == [learner]:
            return None
        self._view.table = None
        return edits.SwapLearner(self.targets, learner)

    def forget(self) -> None:
        self.make(edits.Forget(self.targets))
        words = "This learner's tables were cleared."
        if not self._run.simulation.learner_state(self._view.agent).table_count:
            words = "This learner is now blank. Press T to watch it learn."
        self._notices.offer_undo(words)

    # Strategies

    def to_strategy(self, name: str, agents: edits.Agents) -> edits.SetStrategy:
        """Return the edit for a named strategy. Imitation keeps the weights that agents have."""
        simulation = self._run.simulation
        edit = edits.SetStrategy.read(simulation.scenario, name, agents)
        if edit.adaptation and not simulation.scenario.strategies[edit.adaptation].code.names_group:
            return edits.SetStrategy.keeping_weights(simulation, edit.adaptation, agents)
        return edit

    def keeping_imitation(self, edit: edits.SetStrategy) -> edits.SetStrategy:
        """Return an edit of constant weights as one after which agents go on copying others."""
        simulation = self._run.simulation
        used = filter(None, map(simulation.adaptation, edit.agents))
        copying = (
            each for each in used if not simulation.scenario.strategies[each].code.names_group
        )
        return replace(edit, adaptation=edit.adaptation or next(copying, ""))

    def set_stance(self, stance: Stance, continuing: bool = False) -> None:
        count = len(self._run.simulation.agents)
        self.make(edits.SetStrategy.to(stance, self.targets, count), continuing=continuing)

    def set_weight(self, agent: int, other: int, weight: float, continuing: bool = False) -> None:
        """Set how much one agent counts another's reward, or its own."""
        weights = list(self._run.simulation.weights(agent))
        weights[other] = weight
        self.make(edits.SetStrategy((agent,), (tuple(weights),)), continuing=continuing)

    # Settings and the map

    def change_setting(self, name: str, value: Value, continuing: bool = False) -> None:
        edit = edits.setting_edit(self._run.simulation.scenario, self.targets, name, value)
        self.make(edit, continuing=continuing)
        if continuing:
            return
        simulation, view = self._run.simulation, self._view
        own = view.edits_one_agent and name not in simulation.scenario.world_settings
        given = f"{AGENT_NAMES[view.agent]}.{name}" if own else name
        for words in idle_notices([given], [current_scenario(simulation)]):
            self._notices.say(words, is_true=self._notices.until_edited())

    def double_memory_limit(self) -> None:
        """Raise the limit on every board, because a full board stops all the others."""
        run = self._run
        setting = run.simulation.scenario.find_setting("memory_limit")
        lowest = min(int(board.simulation.value(setting.name)) for board in run.boards)
        if lowest >= setting.high:
            raise UserError(f"The memory limit is at its highest, {lowest:,} MB.")
        limit, current = int(min(2 * lowest, setting.high)), run.current
        for number, board in enumerate(run.boards):
            if int(board.simulation.value(setting.name)) < limit:
                run.current = number
                self.change_setting(setting.name, limit)
        run.current = current
        self._notices.offer_undo(f"The tables may now fill {limit:,} MB.")

    def change_map(self, edit: edits.ChangeMap) -> None:
        """Put a new map into the run, and play on it."""
        self.make(edit)
        also = " New maps are now off." if isinstance(edit, edits.SetNewMaps) else ""
        self._notices.offer_undo(f"The run goes on, on this map. Its history is kept.{also}")
        self._view.steering = False
        self._player.play()

    # Steering

    def steer(self, action: int) -> None:
        """Take one step with the chosen agent. One undo takes back a whole row of such steps."""
        if not self._view.steering:
            return
        timeline, last = self._run.timeline, self._view.last_steer
        in_a_row = bool(last and timeline.log[-1:] == (last,) and timeline.step == last.step + 1)
        self.make(edits.Steer((self._view.agent,), action), continuing=in_a_row)
        self._view.last_steer = timeline.log[-1]
        self._player.step_and_pause()
