"""Japanese is typed into the window."""

import pygame

from render.drawing import fallback
from sim.charts import system_fonts
from tests.tiny_fonts import system_with, tiny_fonts


def compose(window, words):
    window.post(pygame.TEXTEDITING, text=words, start=len(words), length=0)
    while fallback.blanks_shown():
        window.loop.tick(may_sleep=True)


def test_a_caption_is_composed_and_enter_and_esc_wait_their_turn(window, tmp_path, monkeypatch):
    places = []
    monkeypatch.setattr(pygame.key, "set_text_input_rect", places.append)
    window.press("Right", "K", "Right")
    window.click("Caption it")
    with system_with(lambda: tiny_fonts(tmp_path)):
        for key in "Esc", "Enter":
            compose(window, "みて")
            typed = window.canvas.to_pixels(dict(window.canvas.texts)["みて"])
            assert places[-1].inflate(2, 0).contains(typed)
            window.press(key)
            assert window.app.dialog.field.words == ""
        window.post(pygame.TEXTINPUT, text="協力")
        window.press("Enter")
    assert (window.app.dialog, window.session.timeline.bookmarks) == (None, {1: "協力"})


def test_without_a_font_the_window_says_which_to_install(window):
    window.perform("find")
    with system_with(list):
        compose(window, "みて")
        window.loop.tick()
    assert system_fonts.advice("みて") in window.text
