from dataclasses import asdict
from typing import Annotated

import typer

from sim.history.breakpoints import Breakpoint, built_in_condition_names, to_watches
from sim.inspection import explanation
from sim.support.errors import UserError, within
from symbiolab.commands import options
from symbiolab.commands.output import print_json, run_job, warn


def explain(
    source: options.Source,
    step: Annotated[
        int | None,
        typer.Option(min=1, max=options.LAST_STEP, metavar="N", help="Else, the run's latest."),
    ] = None,
    agent: Annotated[str | None, typer.Option(metavar="LETTER", help="Else, all of them.")] = None,
    last: Annotated[
        str | None,
        typer.Option(
            metavar="BREAKPOINT",
            help="Go back to the last step where this held: "
            f"{', '.join(built_in_condition_names())}. As in b.energy-below=20.",
        ),
    ] = None,
    train: options.Train = 0,
    seed: options.Seed = None,
    world: options.World = None,
    learner: options.Learner = None,
    strategy: options.Strategy = None,
    assignments: options.Assignments = None,
    json: options.Json = False,
) -> None:
    """Say what an agent saw in one step, why it acted as it did, and what it learned."""
    timeline, notice = options.run_from(
        source, seed, options.SetUp(world, learner, strategy, assignments)
    )
    warn(notice)
    scenario = timeline.simulation.scenario
    with within("--agent"):
        agents = range(len(scenario.agents)) if agent is None else [scenario.agent_index(agent)]
    with within("--last"):
        breakpoints = [Breakpoint.parse(last, scenario)] if last else []
    if train:
        run_job("Training", timeline.training(train))
    step = step or max(timeline.step, 1)
    options.check_reachable(timeline, step, "--step")
    if breakpoints:
        # The search leaves out the step that it starts from.
        run_job("Seeking", timeline.seeking(step + 1))
        hit = run_job("Searching", timeline.searching_back(to_watches(breakpoints)))
        if hit is None:
            raise UserError(f"--last: {last} never held up to step {step:,}. Train for longer.")
        step = hit
    if step != timeline.step:
        run_job("Seeking", timeline.seeking(step))
    found = [each for index in agents if (each := explanation.explain(timeline.simulation, index))]
    if json:
        print_json({"explanations": [asdict(each) for each in found]})
    else:
        print(*found, sep="\n\n")
