"""The terms in a frame's text are underlined, and the one under the pointer gives the hint."""

from collections.abc import Iterator

from render.drawing.box import Box
from render.drawing.canvas import Canvas, Line
from render.session import Session
from render.window.glossary.facts import RunFacts
from render.window.glossary.terms import Term, mentions
from sim.plugins.failures import result_or_error
from sim.worlds.contract.building import AnyWorld


def underline_terms(canvas: Canvas, world: AnyWorld) -> None:
    """Put dots under the first mention of each term, to show that it can be asked about."""
    buttons = [each.box for each in canvas.regions if each.command]
    marked = set()
    for line in canvas.texts:
        if any(not (term.everyday or term.name in marked) for term, _, _ in mentions(line[0])):
            center = line[1].center
            if any(each.holds(center) for each in buttons):
                continue
            for term, box in _terms_in(canvas, line, world):
                if not (term.everyday or term.name in marked):
                    marked.add(term.name)
                    canvas.dots(box, canvas.theme.muted)


def hint_at_pointer(canvas: Canvas, session: Session) -> str:
    """Return the meaning of the term under the pointer, and then any hint of that place.

    The term is underlined. A button with a hint of its own gives only that.
    """
    region = canvas.region_at(canvas.pointer) if canvas.pointer else None
    hint = region.hint if region else ""
    line = canvas.line_under_pointer()
    if line and not (region and region.command):
        for term, box in _terms_in(canvas, line, session.simulation.world):
            if canvas.hovering(box.inset(-2)):
                canvas.dots(box, canvas.theme.accent)
                return f"{describe(term, session)}\n\n{hint}".strip()
    return hint


def describe(term: Term, session: Session) -> str:
    """Return what a term means, and on a line of its own what it is in the run on show."""
    run, shown, bands = session.run, session.player.shown(), session.seeds.bands
    in_debug = bands and not session.view.is_presentation
    sample = bands[run.current] if in_debug else session.seeds.sample()
    facts = RunFacts(shown, session.view.focus(shown).agent, sample)
    fact = result_or_error(shown.world.name, lambda: term.fact(facts) if term.fact else "")
    where = " (That is on the framed board.)" if fact and run.forked else ""
    return f"{term.name}: {term.meaning}\n{fact}{where}".strip()


def _terms_in(canvas: Canvas, line: Line, world: AnyWorld) -> Iterator[tuple[Term, Box]]:
    """Yield a line's terms with their places. A world's own "seed" or "target" is no term."""
    own = [*(each.name for each in world.legend), *world.action_names]
    for term, start, end in mentions(line[0]):
        if term.name not in own:
            yield term, canvas.part_of(line, start, end)
