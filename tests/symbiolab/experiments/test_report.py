import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
import tomlkit
from PIL import Image

from sim.experiments.report.exports import as_cell
from sim.experiments.report.run_commands import shell_line
from tests.helpers import command
from tests.symbiolab.experiments.helpers import digest_opened_by, rows


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


def check_page(folder, figures):
    """The report needs no other file to show, and each of its links leads somewhere."""
    page, figures = Page(folder / "report.html"), [*figures, "maps"]
    assert [source[:5] for source in page.values("src")] == ["data:"] * len(figures)
    for link in page.values("href"):
        assert link[1:] in page.values("id") if link[0] == "#" else (folder / link).is_file()
    for name in figures:
        with Image.open(folder / "figures" / f"{name}.png") as image:
            assert len(image.convert("RGB").getcolors(2**24)) > 50
        assert ElementTree.parse(folder / "figures" / f"{name}.svg").getroot().tag.endswith("svg")
    return page


@pytest.mark.slow
def test_the_full_reproduction_has_every_row_and_each_leads_to_its_run(capsys, tmp_path):
    out = tmp_path / "my results"
    short = "--seeds", 2, "--maps", 2, "--episodes", 10
    found = command(capsys, "reproduce", *short, "--out", out, "--json").json
    assert found == json.loads((out / "results.json").read_text(encoding="utf-8"))
    theirs = "nagayuki-paths", "nagayuki-curves", "mabu-curves", "mabu-seeds", "random-maps"
    page = check_page(
        out,
        [
            *theirs,
            "team-goals-paths",
            "team-goals-curves",
            "team-garbage-curves",
            "team-garbage-seeds",
        ],
    )
    runs = rows(out / "runs.csv")
    assert len(runs) == 2 * (6 + 7 + 2 * 4 + 3)
    assert len({run["map"] for run in runs}) == 4
    assert {run["version"] for run in runs} == {found["version"]}
    for run in runs:
        assert digest_opened_by(run["command"]) == run["digest"]
        assert run["command"] in page.text
    assert page.values("data-verdict") == ["undecided"] * len(found["claims"])


def test_figures_come_as_pdf_with_fonts_that_journals_take(capsys, tmp_path, with_pdf):
    command(capsys, "train", "goals", "--seeds", 2, "--episodes", 2, "--out", tmp_path)
    assert "figures/seeds.pdf" in check_page(tmp_path, ["seeds", "learning-curve"]).values("href")
    data = (tmp_path / "figures" / "seeds.pdf").read_bytes()
    assert (data[:4], b"/FontFile2" in data, b"/Type3" in data) == (b"%PDF", True, False)


def test_a_tournament_draws_its_figures_even_when_all_payoffs_tie(capsys, tmp_path):
    short = "--seeds", 1, "--episodes", 1, "--set", "max_steps=1"
    found = command(capsys, "tournament", "goals", *short, "--out", tmp_path, "--json").json
    assert len(found["equilibria"]) == 36
    check_page(tmp_path, ["payoffs", "pareto-front"])


def test_a_users_text_stays_text_and_uneven_weights_still_reopen(capsys, tmp_path):
    name = "=1+1 <script>alert(1)</script> $\\oops$ {{ 7 * 7 }} [bold]"
    agents = {"a": {"strategy": {"a": -1.0, "b": 0.25, "c": 1.0}, "alpha": 0.123456789}}
    source, out = tmp_path / "odd.toml", tmp_path / "it's; $HOME"
    document = {"name": name, "world": "garbage", "map": "+a*1\nb*2c\n3...", "agents": agents}
    source.write_text(tomlkit.dumps(document), encoding="utf-8")
    varied = "--vary", "b.strategy=-0.5:1,harm", "--vary", "as_printed=true,false"
    found = command(capsys, "sweep", source, *varied, "--seeds", 2, "--episodes", 5, "--out", out)
    assert name in " ".join(found.out.split())
    source.unlink()
    page = check_page(out, ["sweep", "learning-curves", "differences"])
    assert "script" not in page.tags
    assert name in page.text
    assert "episodes=5, a.alpha=0.123456789, as_printed=true" in page.text
    for run in rows(out / "runs.csv"):
        assert digest_opened_by(run["command"]) == run["digest"]
        assert (run["a.weight_a"], run["a.alpha"]) == ("-1.0", "0.123456789")
        assert run["map"] == "'+a*1/b*2c/3..."
    for table in "runs.csv", "summary.csv", "curves.csv", "seed-curves.csv", "differences.csv":
        assert {row["scenario"] for row in rows(out / table)} == {f"'{name}"}


@pytest.mark.parametrize("text", ["=A1", "+1", "-1+1", "@SUM(A1)", "\t=A1", "\r=A1", " =A1"])
def test_no_cell_is_a_formula(text):
    assert as_cell(text) == f"'{text}"


def test_a_windows_command_quotes_what_its_shell_would_read():
    words = ["symbiolab", r"C:\R&D runs\1.toml", "--strategy", "harm,1.0:0.5", "--seed", "3"]
    expected = r'symbiolab "C:\R&D runs\1.toml" --strategy "harm,1.0:0.5" --seed 3'
    assert shell_line(words, windows=True) == expected
