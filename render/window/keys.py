"""From a key press to the name that the table of commands knows it by."""

from string import ascii_uppercase

import pygame

_NAMED = {
    pygame.K_SPACE: "Space",
    pygame.K_LEFT: "Left",
    pygame.K_RIGHT: "Right",
    pygame.K_UP: "Up",
    pygame.K_DOWN: "Down",
    pygame.K_TAB: "Tab",
    pygame.K_BACKSPACE: "Backspace",
    pygame.K_ESCAPE: "Esc",
    pygame.K_RETURN: "Enter",
    pygame.K_KP_ENTER: "Enter",
    pygame.K_HOME: "Home",
    pygame.K_END: "End",
    pygame.K_F1: "F1",
}
# Digits go by their place on the keyboard: AZERTY's top row types & é " unless Shift is down.
_DIGITS = {
    getattr(pygame, f"KSCAN_{prefix}{digit}"): str(digit)
    for digit in range(10)
    for prefix in ("", "KP_")
}
_LETTER_PLACES = {getattr(pygame, f"KSCAN_{letter}"): letter for letter in ascii_uppercase}
_BEYOND_LATIN = range(0x250, 0x110000)


def key_name(event: pygame.Event) -> str:
    key, place = event.key, getattr(event, "scancode", 0)
    modifiers, typed = getattr(event, "mod", 0), getattr(event, "unicode", "")
    if place in _DIGITS or pygame.K_0 <= key <= pygame.K_9:
        return _DIGITS.get(place) or chr(key)
    if typed == "?":
        return typed
    if pygame.K_a <= key <= pygame.K_z:
        name = chr(key).upper()
    else:
        name = _LETTER_PLACES.get(place, "") if key in _BEYOND_LATIN else _NAMED.get(key, "")
    if not name or modifiers & pygame.KMOD_ALT:
        return ""
    control = "Ctrl+" if modifiers & (pygame.KMOD_CTRL | pygame.KMOD_GUI) else ""
    return control + ("Shift+" if modifiers & pygame.KMOD_SHIFT else "") + name
