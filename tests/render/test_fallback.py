"""Text in the system's fonts, and a field in which it is being composed."""

import threading
import unicodedata

import pygame
import pytest

from render.dialogs.text_field import TextField
from render.drawing import fallback, text
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BOLD, REGULAR, Style
from render.drawing.theme import DEFAULT_THEME
from sim.charts import system_fonts
from tests.tiny_fonts import HEIGHTS, system_with, tiny_fonts, variable_font

WHITE, LARGE, ROW = (255, 255, 255), Style(20), Box(0, 0, 300, 40)


@pytest.fixture
def fonts(tmp_path):
    with system_with(lambda: tiny_fonts(tmp_path)):
        yield


def new_canvas(layers=None):
    return Canvas(pygame.Surface(ROW[2:]), DEFAULT_THEME, 1, layers)


def pixels_of(surface):
    return surface.size, pygame.image.tobytes(surface, "RGBA")


def inks(words, face=REGULAR):
    """Where each character's ink is, from left to right."""
    mask = pygame.mask.from_surface(text.picture_of(words, face, 40, WHITE))
    return sorted(mask.get_bounding_rects(), key=lambda each: each.x)


def test_text_that_our_fonts_cover_is_drawn_by_them_alone_and_starts_no_search(fonts):
    words = "AVATAR → α Привет"
    plain = text.font(REGULAR, 13).render(words, True, WHITE)
    assert pixels_of(text.picture_of(words, REGULAR, 13, WHITE)) == pixels_of(plain)
    assert system_fonts.search.cache_info().currsize == 0


@pytest.mark.parametrize(("sign", "region"), [("み", "JP"), ("한", "KR"), ("们", "SC")])
def test_mixed_text_shares_a_baseline_and_uses_the_face_of_its_language(fonts, sign, region):
    latin, shared, _, last = inks(f"H直{sign}H")
    assert latin.bottom == shared.bottom == last.bottom
    assert shared.height == pytest.approx(4 * HEIGHTS[region], abs=1)
    assert last.x - latin.x == text.width_of("H", REGULAR, 40) + 80
    assert len({text.picture_of(each, REGULAR, 40, WHITE).height for each in ("H", sign)}) == 1


def test_a_tall_sign_of_our_own_font_is_whole_and_moves_no_baseline(fonts):
    shared, latin, circle, _ = inks("直H①")
    assert (shared.bottom, circle.size) == (latin.bottom, inks("①")[0].size)


def test_bold_text_gets_the_bold_face_and_other_faces_fill_gaps(fonts):
    assert [inks("直", face)[0].width for face in (REGULAR, BOLD)] == [24, 40]
    assert [each.height for each in inks("み한")] == pytest.approx([32, 24], abs=1)
    assert text.undrawable("み한 見ก見") == "見ก"


def test_a_variable_font_is_drawn_at_the_usual_weight(tmp_path):
    with system_with(lambda: variable_font(tmp_path / "variable.otf")):
        assert inks("み")[0].height == pytest.approx(32, abs=1)


def test_half_widths_wide_spaces_and_names_in_pieces(fonts):
    assert text.width_of("ﾛﾎﾞｯﾄ　み", REGULAR, 20) == 5 * 10 + 2 * 20
    whole = "ロボット/한글.toml"
    pieces = unicodedata.normalize("NFD", whole)
    pictures = [pixels_of(text.picture_of(each, REGULAR, 20, WHITE)) for each in (whole, pieces)]
    assert pictures[0] == pictures[1]
    assert (text.undrawable(pieces), TextField(pieces).words) == ("", whole)
    short = text.fitted(unicodedata.normalize("NFD", "がががが"), REGULAR, 20, 60)[0]
    assert unicodedata.normalize("NFC", short) == "がが…"


def test_wrapping_and_underlines(fonts):
    canvas = new_canvas()
    assert canvas.wrap("みて協力。「ロボット」", 80, LARGE) == ("みて協", "力。「ロ", "ボット」")
    canvas.text("協力 reward", ROW, LARGE)
    term = canvas.part_of(canvas.texts[0], 3, 9)
    assert term.x == 40 + canvas.width_of(" ", LARGE)
    assert term.right == canvas.texts[0][1].right


def test_text_is_drawn_after_another_library_has_quit_pygame_s_fonts(fonts):
    before = inks("直")
    pygame.freetype.quit()
    text.picture_of.cache_clear()
    assert inks("直") == before


def test_a_frame_does_not_wait_for_the_search_and_keeps_no_blanks(tmp_path):
    may_end, layers = threading.Event(), {}

    def frame():
        with fallback.without_waiting():
            canvas = new_canvas(layers)
            canvas.layer("name", 0, ROW, lambda: canvas.text("a協力", ROW))
            return canvas.texts[0][0].strip(), fallback.blanks_shown()

    with system_with(lambda: may_end.wait(30) and tiny_fonts(tmp_path)):
        assert frame() == frame() == ("a", True)
        may_end.set()
        system_fonts.search().result()
        assert frame() == ("a協力", False)


def test_without_a_font_the_window_and_a_video_each_say_once_what_to_install(caplog):
    with system_with(list):
        system_fonts.search().result()
        with fallback.without_waiting():
            for words in "ก", "みて", "協力":
                new_canvas().text(words, ROW)
        notice = system_fonts.no_font_notice("みて")
        assert [fallback.take_notice(), fallback.take_notice()] == [notice, ""]
    with system_with(list):
        for words in "みて", "協力":
            new_canvas().text(words, ROW)
    assert caplog.messages == [notice]


def shown(field):
    field.draw(canvas := new_canvas(), ROW, "")
    return canvas


def test_a_composition_is_underlined_at_the_caret_until_it_is_written(fonts):
    field = TextField("協力")
    field.takes("Left")
    field.compose("みて", 2, 0)
    canvas = shown(field)
    assert (canvas.texts[0][0], field.words) == ("協みて力", "協力")
    assert canvas.typing_at == Box(26, 0, 32, 40)
    underline = [x for x in range(300) if canvas.surface.get_at((x, 30))[:3] == canvas.theme.text]
    assert (underline[0], underline[-1]) == pytest.approx((26, 58), abs=2)
    field.write("直")
    assert shown(field).texts[0][0] == field.words == "協直力"


def test_a_long_composition_comes_in_parts_and_stays_in_the_field(fonts):
    field = TextField("old")
    field.takes("Ctrl+A")
    for _ in range(2):
        for start, part in (0, "み" * 10), (10, "て" * 10), (20, "か"):
            field.compose(part, start, len(part))
    words, box = shown(field).texts[0]
    assert (words.endswith("み" + "て" * 10 + "か"), box.right < ROW.right) == (True, True)
    field.compose("", 0, 0)
    assert shown(field).texts[0][0] == "old"


@pytest.mark.parametrize("last", ["Enter", "Esc", "Backspace"])
def test_keys_belong_to_a_composition_even_if_its_end_is_never_reported(last):
    field = TextField()
    field.compose("み", 1, 0)
    taken = [field.leaves_to_input_method(key) for key in ("Down", "Left", last, last)]
    assert taken == [True, True, True, False]
