"""This module writes the files of a results folder: the HTML report, its figures and the data."""

import base64
import io
import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.style
from matplotlib.figure import Figure

from sim.charts import drawer
from sim.charts.figure_fonts import add_fonts
from sim.experiments import store
from sim.experiments.analysis.measures import main_measure
from sim.experiments.analysis.records import RunRecord, version
from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import Condition
from sim.experiments.report import exports
from sim.experiments.report.contents import Picture, Report
from sim.experiments.report.sections import set_up_section

_MOST_RUNS_LISTED = 20
# Each format has the metadata that keeps dates and versions out of its files.
FIGURE_FORMATS: dict[str, Any] = {"png": {"Software": None}}
FIGURE_FORMATS |= {ending[1:]: metadata for ending, metadata in drawer.FIGURE_FORMATS.items()}
# Start from Matplotlib's defaults, so that a user's own style does not change the report.
_STYLE: list[Any] = ["default", drawer.STYLE]
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("assets", "report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["kind_of"] = lambda part: type(part).__name__


def write_report(folder: store.Store, finished: exports.FinishedExperiment) -> None:
    results, report, commands = finished
    for name, text in commands.files.items():
        folder.write_text(name, text)
    tables = {
        store.RUNS: partial(exports.run_rows, finished),
        store.SUMMARY: partial(exports.summary_rows, results),
        store.DIFFERENCES: partial(exports.difference_rows, results),
        store.CURVES: partial(exports.curve_rows, results),
        store.SEED_CURVES: partial(exports.seed_curve_rows, results),
    }
    if not results.experiment.contrasts:
        del tables[store.DIFFERENCES]
    for name, rows in tables.items():
        folder.write(name, partial(exports.write_csv, rows=rows))
    folder.write(store.DATA, partial(_write_json, exports.to_json(finished)))
    report = replace(report, sections=[*report.sections, set_up_section(results.experiment)])
    images = {}
    for picture in report.pictures:
        drawn = render_picture(picture)
        for kind, data in drawn.items():
            name = f"{store.FIGURES}/{picture.name}.{kind}"
            folder.write(name, partial(Path.write_bytes, data=data))
        images[picture.name] = base64.b64encode(drawn["svg"]).decode()
    numbered = enumerate(results.experiment.conditions, 1)
    page = _TEMPLATES.get_template("report.html").render(
        report=report,
        results=results,
        commands=commands,
        images=images,
        version=version(),
        store=store,
        anchors={condition: f"runs-{number}" for number, condition in numbered},
        data_files=[*tables, store.DATA],
        formats=list(FIGURE_FORMATS),
        listed_runs=partial(_listed_runs, results),
        main_measure=main_measure,
    )
    folder.write_text(store.REPORT, page)


def _write_json(data: dict[str, Any], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        json.dump(data, file, allow_nan=False)


class _ShownFigure(Figure):
    """A notebook can show this figure. It shows a plain Figure only after pyplot has been used."""

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := io.BytesIO(), format="png")
        return buffer.getvalue()


def figure_of(picture: Picture) -> Figure:
    with matplotlib.style.context(_STYLE):
        picture.draw(figure := _ShownFigure())
        add_fonts(figure)
    return figure


def notebook_html(report: Report) -> str:
    """Return the report as a piece of HTML, with its figures inside."""
    images = {
        each.name: base64.b64encode(render_picture(each, ["svg"])["svg"]).decode()
        for each in report.pictures
    }
    return _TEMPLATES.get_template("notebook.html").render(report=report, images=images)


def render_picture(picture: Picture, kinds: Iterable[str] = ()) -> dict[str, bytes]:
    """Return the picture's file in each of these formats, or else in every format."""
    figure, drawn = figure_of(picture), {}
    with matplotlib.style.context(_STYLE):
        for kind in kinds or FIGURE_FORMATS:
            figure.savefig(buffer := io.BytesIO(), format=kind, metadata=FIGURE_FORMATS[kind])
            drawn[kind] = buffer.getvalue()
            figure.set_layout_engine("none")  # A second layout would take as long as drawing.
    return drawn


def _listed_runs(results: ResultSet, condition: Condition) -> list[tuple[str, RunRecord]]:
    """Return the runs to list, each with a note. Of many runs, only three are listed."""
    if len(runs := results.runs(condition)) <= _MOST_RUNS_LISTED:
        return [("", run) for run in runs]
    name = main_measure(condition.scenario).name
    ranked = sorted(runs, key=lambda run: run.measures[name] or 0)
    return [("lowest", ranked[0]), ("median", ranked[len(ranked) // 2]), ("highest", ranked[-1])]
