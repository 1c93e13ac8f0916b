"""These commands ask "Is it a dilemma?" of the framed board, and play the runs behind it."""

from dataclasses import dataclass, field

from render.commands.group import CommandGroup
from render.commands.showcase import Showcase
from render.seeds.dilemma import DilemmaSeeds
from render.seeds.seeds import Seeds
from render.state.view import COMPARE
from sim.experiments.design.conditions import full_settings
from sim.experiments.design.mixes import Mix, seated
from sim.experiments.samples import Sample
from sim.support.errors import UserError

_MOST_REMEMBERED = 4


@dataclass(eq=False)
class DilemmaCommands(CommandGroup):
    _seeds: Seeds
    _showcase: Showcase
    shown: DilemmaSeeds | None = None  # Compare shows this in place of its boards.
    _asked_of: Sample | None = None  # the board's set-up when `shown` was chosen
    _remembered: list[DilemmaSeeds] = field(default_factory=list)

    __hash__ = object.__hash__  # The sampler tells its askers apart by this.

    def show(self) -> None:
        """Measure it for the framed board's learner, map and settings."""
        self.close()
        if len(self._run.simulation.agents) == 1:
            raise UserError("A dilemma needs two agents or more. Add one with E.")
        # A sampler's thread must not be the first to compile, as that would make frames stutter.
        self._run.simulation.prepare()
        self._asked_of, self._view.layout = self._seeds.sample(), COMPARE
        scenario = seated(self._asked_of.scenario, ())
        if self._asked_of.episodes != scenario.episodes:  # It is pretrained.
            scenario = scenario.with_setting("episodes", self._asked_of.episodes)
        wanted = scenario.loaded, full_settings(scenario)
        for each in self._remembered:
            if (each.scenario.loaded, full_settings(each.scenario)) == wanted:
                self.shown = each
                return
        self.shown = DilemmaSeeds(scenario, self._seeds.sampler)
        self._remembered = [self.shown, *self._remembered][:_MOST_REMEMBERED]

    def take_over(self, other: "DilemmaCommands") -> None:
        """Show what another session shows, for a picture or a clip."""
        self.shown, self._remembered = other.shown, other._remembered

    def close(self) -> None:
        self.shown = None

    def toggle_training(self) -> None:
        if self.shown:
            self.shown.stopped = not self.shown.stopped

    def play(self, mix: Mix) -> None:
        """Put a mix's median run on the board."""
        if self.shown and (found := self.shown.median(mix)):
            self._showcase.play_run(*found)

    def update(self) -> None:
        """Keep the sampler at work, and ask again if the board has got another set-up."""
        if self._view.layout != COMPARE:
            self.close()
        # While the run jumps, it passes through the set-ups of its past.
        if self.shown and not self._player.job and self._seeds.sample() is not self._asked_of:
            self.show()
        if shown := self.shown:
            shown.update()
        samples = shown.samples if shown and not shown.answer else ()
        self._seeds.sampler.want(self, samples, waiting=True)
