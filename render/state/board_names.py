"""Two boards are called by their sides, and more boards by their numbers."""

from sim.history.comparison import Comparison

SIDES = ("left", "right")


def board_name(number: int, count: int) -> str:
    return SIDES[number] if count == 2 else f"#{number + 1}"


def short_names(run: Comparison) -> list[str]:
    return [board_name(number, len(run.boards)) for number in range(len(run.boards))]


def describe_board(number: int, count: int) -> str:
    name = board_name(number, count)
    return f"the {name} side" if count == 2 else f"board {name}"
