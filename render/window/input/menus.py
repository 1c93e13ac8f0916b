"""This file says what each menu lists."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from assets import built_in
from render.commands.table import LEARNER_NUMBERS, command_button
from render.dialogs.film import FRAMING_WORDS
from render.dialogs.menu import Menu, MenuItem
from render.panels.common.transport import describe_speed
from render.state.player import DEFAULT_SPEED, FLAT_OUT
from render.window.app import App
from sim.engine.layout import agent_label
from sim.history.comparison import MOST_BOARDS
from sim.history.set_ups import aims_for_the_group, strategy_word
from sim.plugins.plugin import StrategyPlugin
from sim.scenarios.reading import default_scenario, load_scenario
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import Stance, starting_stance

Groups = list[list[MenuItem]]

_SPEEDS = {1, DEFAULT_SPEED, 20, 200, 10_000, FLAT_OUT}  # The keys have more.
_WHAT_IT_COUNTS = {
    Stance(1, 0): "counts only its own reward",
    Stance(1, 1): "counts everyone's reward alike",
    Stance(-1, 1): "counts the others' reward, and its own as a loss",
    Stance(-1, 0): "counts only its own reward, as a loss",
    Stance(-1, -1): "counts everyone's reward as a loss",
    Stance(1, -1): "counts its own reward, and the others' as a loss",
}


@dataclass
class Menus:
    _app: App
    _perform: Callable[[str], None]

    def openers(self) -> dict[str, Callable[[], Menu]]:
        """Return, for the command of each menu, a function that makes the menu."""
        listed = {
            "worlds": self._worlds,
            "learners": self._learners,
            "strategies": self._strategies,
            "speed": self._speeds,
            "output": self._films,
            "tools": self._tools,
        }

        def menu(name: str) -> Menu:
            return Menu(name, *listed[name]())

        return {name: partial(menu, name) for name in listed}

    def _item(self, command: str, label: str = "", about: str = "", on: bool = False) -> MenuItem:
        button = command_button(command, label)
        return MenuItem(button.label, partial(self._perform, command), about, button.key, on)

    def _worlds(self) -> Groups:
        app, runs = self._app, self._app.runs

        def item(scenario: Scenario, label: str, about: str) -> MenuItem:
            on_show = runs.open_run_of(scenario) is runs.current
            return MenuItem(label, partial(app.show_scenario, scenario), about, ticked=on_show)

        worlds = [default_scenario(runs.worlds[name], runs.loaded) for name in runs.world_order]
        scenarios = map(load_scenario, built_in("scenarios"))
        return [
            [item(each, each.world_plugin.title, each.world_plugin.idea) for each in worlds],
            [item(each, each.name, each.description) for each in scenarios],
            [
                self._item("gallery", "Gallery", "All of these, with their maps."),
                self._item("edit", "Edit the map", "Draw walls, and move things and agents."),
            ],
        ]

    def _learners(self) -> Groups:
        simulation = self._app.session.simulation
        in_use = self._app.session.view.learners_in_use(simulation)
        learners = [
            self._item(f"learner-{number}", each.title, each.idea, each.name in in_use)
            for number, each in zip(LEARNER_NUMBERS, simulation.learners.values(), strict=False)
        ]
        return [learners, self._target()]

    def _strategies(self) -> Groups:
        session = self._app.session
        simulation, scenario = session.simulation, session.simulation.scenario
        in_use = {simulation.strategy_name(agent) for agent in session.edits.targets}
        for_the_group = aims_for_the_group(simulation, session.view.agent)

        def item(name: str, plugin: StrategyPlugin) -> MenuItem:
            word, stance = strategy_word(name, for_the_group), starting_stance(plugin.code)
            if name in scenario.adaptations:
                about, known_as = plugin.idea, name
            else:
                weights = f"counts its own reward × {stance.own:g}, the others' × {stance.others:g}"
                about, known_as = _WHAT_IT_COUNTS.get(stance, weights), str(stance)
            choose = partial(session.swaps.choose_strategy, name)
            return MenuItem(word[0].upper() + word[1:], choose, about, ticked=known_as in in_use)

        pairs = self._item("weights", "Each pair's weight", "who counts whose reward")
        if scenario.is_crowd:
            pairs = self._item("paint", about="give some of them a strategy, with a brush")
        return [[item(*each) for each in scenario.strategies.items()], [pairs, *self._target()]]

    def _target(self) -> list[MenuItem]:
        """Return the item that chooses whom a change applies to, if there is a choice."""
        session = self._app.session
        view = session.view
        whom = f"only {agent_label(view.agent)}" if view.edits_one_agent else "all agents"
        item = self._item("target", "Change one agent", f"changes now apply to {whom}")
        return [item] if len(session.simulation.agents) > 1 else []

    def _speeds(self) -> Groups:
        player = self._app.session.player

        def item(speed: float) -> MenuItem:
            choose = partial(setattr, player, "speed", speed)
            return MenuItem(describe_speed(speed), choose, ticked=speed == player.speed)

        steps = [self._item("step", "One step on"), self._item("back", "One step back")]
        speeds = [item(each) for each in sorted({*_SPEEDS, player.speed})]
        return [speeds, [*steps, self._item("control", "Take control")]]

    def _films(self) -> Groups:
        exporter, session = self._app.exporter, self._app.session
        marked = session.view.timeline.marked_range(session.timeline)
        framings = [
            MenuItem(
                words.removeprefix("the ").capitalize(),
                partial(setattr, exporter, "framing", name),
                "is what R and P take" if name == exporter.framing else "",
                ticked=name == exporter.framing,
            )
            for name, words in FRAMING_WORDS.items()
        ]
        return [
            [
                self._item("film", about="about a minute of this run, with captions"),
                *map(self._item, ("film-gif", "scenes", "caption")),
            ],
            [
                self._item("record"),
                self._item("picture"),
                *([self._item("export-video")] if marked else []),
            ],
            framings,
            [
                self._item(f"export-{kind}", about="the curve, for slides")
                for kind in ("svg", "pdf")
            ],
        ]

    def _tools(self) -> Groups:
        session, item = self._app.session, self._item
        run, player = session.run, session.player
        boards = [item("fork", about="keep only the framed board" if run.forked else "two boards")]
        if 1 < len(run.boards) < MOST_BOARDS:
            boards.append(item("add-board", "Add a board"))
        return [
            [
                item("control", "Take control", "steer an agent from this step"),
                item("touch", about="put things down, or take them away", on=session.view.touching),
                item("edit", about="draw walls, and move things"),
                item("settings", about="such as the learning rate"),
                item("strategies", about="whose reward an agent counts"),
                *self._target(),
            ],
            [
                item("breakpoints", about="pause when something happens"),
                item("outcome", about="one episode with no exploring", on=bool(player.outcomes)),
                *boards,
                item("band", about="is this run typical?", on=bool(session.seeds.bands)),
                item("branches", about="the futures that are kept"),
            ],
            [item("new", about="on the next seed"), item("save"), item("open")],
            [item("find", about="any command, by its name")],
        ]
