"""What the experiment commands share: run an experiment, and show its findings."""

import sys
from pathlib import Path

from sim.experiments.execution.runner import Listener, Options, execute
from sim.experiments.report.contents import ExperimentPlan, Section
from sim.experiments.store import REPORT
from sim.support.errors import UserError
from symbiolab.commands.output import NOTICES, console, notify, print_json, progress_bar, warn
from symbiolab.commands.printing import print_findings, print_section


def run_experiment(plan: ExperimentPlan, options: Options, json: bool) -> None:
    shown: list[str] = []

    def preview(section: Section) -> None:
        print_section(console(), section)
        shown.append(section.title)

    listener = Listener(notify, warn, NOTICES, progress_bar, None if json else preview)
    finished = execute(plan, options._replace(program=_program()), listener)
    if json:
        print_json(finished.to_json())
    else:
        print_findings(console(), finished.findings, but=shown)
    if options.out:
        notify(f"The report is {options.out / REPORT}")
    if failed := finished.results.failure_count:
        raise UserError(f"{failed:,} of {plan.experiment.run_count:,} runs failed, as named above.")


def _program() -> list[str]:
    """Return the words with which the user starts symbiolab."""
    script = sys.argv[0]
    return ["python", script] if Path(script).name == "main.py" else ["symbiolab"]
