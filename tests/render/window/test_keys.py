import sys
from collections import defaultdict

import pygame
import pytest

from render.window.input import keys

SHIFT, CTRL, NUM = pygame.KMOD_LSHIFT, pygame.KMOD_LCTRL, pygame.KMOD_NUM
# What the layout has on the key, the key's place on a US keyboard, the modifiers, and the name.
PRESSES = {
    "AZERTY digit": ("&", "1", 0, "1"),
    "AZERTY shifted digit": ("6", "6", SHIFT, "6"),
    "AZERTY W": ("w", "Z", 0, "W"),
    "AZERTY ?": (",", "M", SHIFT, "?"),
    "AZERTY comma": (",", "M", 0, ""),
    "US ?": ("/", "SLASH", SHIFT, "?"),
    "German ?": ("ß", "MINUS", SHIFT, "?"),
    "Russian ?": ("7", "7", SHIFT, "?"),
    "Canadian French ?": ("6", "6", SHIFT, "?"),
    "Arabic ?": ("ظ", "SLASH", SHIFT, "?"),
    "Cyrillic": ("е", "T", 0, "T"),
    "Hebrew W": ("'", "W", 0, "W"),
    "Hebrew Shift+W": ("'", "W", SHIFT, "Shift+W"),
    "Hebrew Ctrl+Q": ("/", "Q", CTRL, "Ctrl+Q"),
    "Greek Ctrl+Q": (";", "Q", CTRL, "Ctrl+Q"),
    "Dvorak's quote": ("'", "Q", CTRL, ""),
    "Caps Lock": ("s", "S", pygame.KMOD_CAPS, "S"),
    "keypad digit": (pygame.K_KP4, "KP_4", NUM, "4"),
    "keypad arrow": (pygame.K_KP4, "KP_4", 0, "Left"),
    "keypad arrow with Shift": (pygame.K_KP6, "KP_6", SHIFT, "Shift+Right"),
    "keypad End": (pygame.K_KP1, "KP_1", 0, "End"),
    "keypad Page Down": (pygame.K_KP3, "KP_3", 0, "PageDown"),
    "Alt+1": ("1", "1", pygame.KMOD_LALT, ""),
    "Ctrl+2": ("2", "2", CTRL, "Ctrl+2"),
    "Super+S": ("s", "S", pygame.KMOD_LGUI, ""),
    "Shift alone": (pygame.K_LSHIFT, "LSHIFT", SHIFT, ""),
}


def name_of(key, place, modifiers):
    key, place = ord(key) if isinstance(key, str) else key, getattr(pygame, f"KSCAN_{place}")
    return keys.key_name(pygame.Event(pygame.KEYDOWN, key=key, scancode=place, mod=modifiers))


@pytest.mark.parametrize("press", PRESSES)
def test_a_key_does_what_was_meant_on_any_keyboard(press, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(keys, "is_azerty", lambda: press.startswith("AZERTY"))
    *pressed, name = PRESSES[press]
    assert name_of(*pressed) == name


# What SDL reports under X11: where each layout has its signs, and the presses for plus and minus.
ZOOMS = {
    "US": ({"=": "EQUALS", "-": "MINUS"}, ("=", "EQUALS", SHIFT), ("-", "MINUS", 0)),
    "Japanese": ({"-": "MINUS"}, (";", "SEMICOLON", SHIFT), ("-", "MINUS", 0)),
    "Swiss": ({"-": "SLASH"}, ("1", "1", SHIFT), ("-", "SLASH", 0)),
    "Czech": ({"=": "MINUS", "-": "SLASH", "ú": "LEFTBRACKET"}, ("1", "1", 0), ("-", "SLASH", 0)),
    "Hungarian": ({"-": "SLASH", "ú": "RIGHTBRACKET"}, ("3", "3", SHIFT), ("-", "SLASH", 0)),
    "Turkish": ({"-": "EQUALS"}, ("4", "4", SHIFT), ("-", "EQUALS", 0)),
    "French": ({"=": "EQUALS", "a": "Q"}, ("=", "EQUALS", SHIFT), ("6", "6", 0)),
}


@pytest.mark.parametrize("layout", ZOOMS)
def test_the_text_scales_by_the_keys_that_have_plus_and_minus(layout, monkeypatch):
    signs, *presses = ZOOMS[layout]
    places = {sign: getattr(pygame, f"KSCAN_{place}") for sign, place in signs.items()}
    layout_in_use = defaultdict(int, {ord(sign): place for sign, place in places.items()})
    monkeypatch.setattr(pygame.key, "ScancodeWrapper", lambda _: layout_in_use)
    shift = SHIFT if layout in ("Czech", "French") else 0
    presses += [(digit, digit, shift) for digit in "13"]
    names = [name_of(key, place, CTRL | modifiers) for key, place, modifiers in presses]
    assert names == ["Ctrl+plus", "Ctrl+minus", "Ctrl+1", "Ctrl+3"]


def test_a_mac_has_cmd_for_ctrl_and_no_num_lock(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert name_of("s", "S", pygame.KMOD_LGUI) == "Ctrl+S"
    assert name_of(pygame.K_KP4, "KP_4", 0) == "4"


def test_text_input_is_on_only_while_a_field_has_the_focus(start, monkeypatch):
    switched = []
    monkeypatch.setattr(pygame.key, "start_text_input", lambda: switched.append("on"))
    monkeypatch.setattr(pygame.key, "stop_text_input", lambda: switched.append("off"))
    window = start()
    window.press("B")
    assert switched == ["off"]
    window.drag(window.region("Click, type").center)
    assert switched == ["off", "on"]
    window.press("Enter")
    assert switched == ["off", "on", "off"]


def test_the_screensaver_is_held_off_only_during_play(window):
    allowed = [pygame.display.get_allow_screensaver()]
    window.press("Space")
    allowed.append(pygame.display.get_allow_screensaver())
    window.press("Home")
    assert [*allowed, pygame.display.get_allow_screensaver()] == [True, False, True]
