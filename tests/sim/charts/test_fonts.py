"""The system's fonts are found, and figures use them."""

import io
import platform
import unicodedata

import numpy as np
import pytest
from PIL import Image

from sim.charts import system_fonts
from sim.charts.drawer import slide
from sim.experiments.report.contents import Picture
from sim.experiments.report.writing import render_picture
from tests.tiny_fonts import HEIGHTS, system_with, tiny_font, tiny_fonts, variable_font

pytestmark = pytest.mark.filterwarnings("error:Glyph")


@pytest.fixture
def fonts(tmp_path):
    with system_with(lambda: tiny_fonts(tmp_path)):
        yield


def files_of(words, kinds=("png",), **style):
    def draw(figure):
        figure.set_size_inches(3, 1)
        figure.text(0.1, 0.3, words, size=36, **style)  # which is 100 pixels

    return render_picture(Picture("name", "", draw), kinds)


def ink_size(words, **style):
    ink = np.asarray(Image.open(io.BytesIO(files_of(words, **style)["png"])).convert("L")) < 128
    return ink.any(axis=0).sum(), ink.any(axis=1).sum()


@pytest.mark.parametrize(("words", "region"), [("直み", "JP"), ("直한", "KR"), ("直们", "SC")])
def test_a_figure_uses_the_face_of_the_language(fonts, words, region):
    assert ink_size(words) == pytest.approx((120, 10 * HEIGHTS[region]), abs=3)
    assert ink_size(words, weight="bold")[0] == pytest.approx(200, abs=3)


def test_a_variable_font_is_drawn_at_the_usual_weight(tmp_path):
    with system_with(lambda: variable_font(tmp_path / "variable.otf")):
        assert ink_size("み")[1] == pytest.approx(80, abs=3)


def test_vector_figures_hold_the_characters_and_are_the_same_each_time(fonts):
    files = files_of("Q 協力", ("svg", "pdf"))
    assert files["svg"].count(b'<path id="EastAsian') == 2
    assert (files["pdf"].count(b"/FontFile2"), b"/Type3" in files["pdf"]) == (2, False)
    assert files == files_of("Q 協力", ("svg", "pdf"))


def test_a_slide_joins_the_pieces_of_a_name_on_an_axis(fonts, tmp_path):
    for form in "NFC", "NFD":
        with slide(tmp_path / f"{form}.svg") as figure:
            figure.add_subplot().set_yticks([0], [unicodedata.normalize(form, "が한")])
    assert (tmp_path / "NFD.svg").read_bytes() == (tmp_path / "NFC.svg").read_bytes()


def test_latin_figures_start_no_search():
    with system_with(list):
        files_of("α → reward")
        assert system_fonts.search.cache_info().currsize == 0


def test_without_a_font_a_figure_is_drawn_with_one_notice(caplog):
    with system_with(list):
        assert files_of("한글")["png"]
    assert caplog.messages == [system_fonts.no_font_notice("한글")]
    assert "Korean" in caplog.text


def test_the_usual_family_comes_first_and_then_a_plain_one(tmp_path):
    families = ["A Mincho", "B Sans Mono JP", "C Sans SC", "D Sans JP", "Meiryo"]
    for family in families:
        tiny_font(family, "み", 5).save(tmp_path / family)
    while families:
        with system_with(lambda: [str(tmp_path / each) for each in families]):
            best = system_fonts.faces_for("み", bold=False)[0].family
        order = "Meiryo", "D Sans JP", "B Sans Mono JP", "C Sans SC", "A Mincho"
        assert best == order[-len(families)]
        families.remove(best)


@pytest.mark.parametrize(
    ("system", "release", "words"),
    [
        ("Windows", {}, "Korean Supplemental Fonts"),
        ("Darwin", {}, "Apple SD Gothic Neo in Font Book"),
        ("Linux", {"ID": "linuxmint", "ID_LIKE": "ubuntu debian"}, "package fonts-noto-cjk"),
        ("Linux", {"ID": "fedora"}, "package google-noto-sans-cjk-fonts"),
        ("Linux", {"ID": "linux"}, "font Noto Sans CJK"),
    ],
)
def test_the_advice_suits_the_system(monkeypatch, system, release, words):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: release)
    assert words in system_fonts.advice("한글")
