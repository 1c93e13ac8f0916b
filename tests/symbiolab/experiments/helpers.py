"""What the tests of the experiment commands share."""

import csv
import sqlite3
from contextlib import closing

from typer.main import get_command

from sim.running.simulation import Simulation
from symbiolab.cli import application
from symbiolab.commands.options import SetUp, scenario_from
from tests.helpers import shell_words


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def query(folder, statement):
    with closing(sqlite3.connect(folder / "results.sqlite")) as database, database:
        return database.execute(statement).fetchall()


def digest_opened_by(line):
    """Read a command as the window does, and train as it says."""
    program, *arguments = shell_words(line)
    assert program == "symbiolab"
    given = get_command(application()).commands["window"].make_context("window", arguments).params
    scenario = scenario_from(given["source"], SetUp(*map(given.get, SetUp._fields)))
    return Simulation(scenario, given["seed"]).train(given["train"]).digest()
