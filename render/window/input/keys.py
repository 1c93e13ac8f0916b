"""A key press is turned into the name that the table of commands knows it by.

Text input is off unless a field has focus, so nothing here relies on what a key types.
"""

import sys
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
    pygame.K_DELETE: "Delete",
    pygame.K_ESCAPE: "Esc",
    pygame.K_RETURN: "Enter",
    pygame.K_KP_ENTER: "Enter",
    pygame.K_HOME: "Home",
    pygame.K_END: "End",
    pygame.K_PAGEUP: "PageUp",
    pygame.K_PAGEDOWN: "PageDown",
    **{getattr(pygame, f"K_F{number}"): f"F{number}" for number in (1, 2, 3, 4, 5, 11)},
}
# Plus shares its key with = on many layouts.
_SIGNS = dict.fromkeys((pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS), "plus")
_SIGNS |= dict.fromkeys((pygame.K_MINUS, pygame.K_KP_MINUS), "minus")
_TYPED_SIGNS = {"+": "plus", "-": "minus"}
# Where no key is + or = without Shift, one of these has +: Swiss, Hungarian, Turkish, Japanese.
_UNDER_PLUS = frozenset(map(ord, "134;"))
# Digits go by their place on the keyboard: AZERTY's top row types & é " unless Shift is down.
_DIGIT_PLACES = {getattr(pygame, f"KSCAN_{digit}"): str(digit) for digit in range(10)}
_KEYPAD_PLACES = {getattr(pygame, f"KSCAN_KP_{digit}"): str(digit) for digit in range(10)}
_WITHOUT_NUM_LOCK = {"8": "Up", "2": "Down", "4": "Left", "6": "Right", "7": "Home", "1": "End"}
_WITHOUT_NUM_LOCK |= {"9": "PageUp", "3": "PageDown"}
_LETTER_PLACES = {getattr(pygame, f"KSCAN_{letter}"): letter for letter in ascii_uppercase}
_BEYOND_LATIN = range(0x250, 0x110000)
_SCANCODES = 512
# Hebrew and Greek have punctuation where Q and W are.
_PUNCTUATION_FOR_LETTERS = {("/", "Q"), ("'", "W"), (";", "Q")}
# With Shift, some layout types ? on each of these: Canadian French on 6, Russian on 7, and so on.
_UNDER_QUESTION_MARK = frozenset("/,'+-_*.ß67")


def key_name(event: pygame.Event) -> str:
    """Return a name such as `Ctrl+Shift+Z`, or an empty one if the press can be no command."""
    modifiers, typed = getattr(event, "mod", 0), getattr(event, "unicode", "")
    command_key = pygame.KMOD_GUI if sys.platform == "darwin" else 0
    control, shift = modifiers & (pygame.KMOD_CTRL | command_key), modifiers & pygame.KMOD_SHIFT
    if typed == "?":
        return typed
    if modifiers & pygame.KMOD_ALT and _NAMED.get(event.key) == "Enter":
        return "Alt+Enter"
    if modifiers & (pygame.KMOD_ALT | pygame.KMOD_MODE | pygame.KMOD_GUI) & ~command_key:
        return ""
    place = getattr(event, "scancode", 0)
    name = _unmodified_name(event.key, place, modifiers)
    if control and (sign := _TYPED_SIGNS.get(typed) or _sign(event.key, place, bool(shift))):
        return f"Ctrl+{sign}"
    asks = shift and not control and name in _UNDER_QUESTION_MARK
    if asks and not (name.isdigit() and is_azerty()):
        return "?"
    if not name.isdigit():  # Some layouts need Shift to type a digit.
        if not (name.isascii() and name.isalnum()):
            return ""
        name = f"Shift+{name}" if shift else name
    return f"Ctrl+{name}" if control else name


def is_azerty() -> bool:
    """Return whether the layout in use has A where a US keyboard has Q."""
    return _place_of("a") == pygame.KSCAN_Q


def _place_of(character: str) -> int:
    """Return where the layout in use has a character without Shift, or 0 if it has none."""
    # The wrapper finds a key's place and indexes a sequence with it, so a range gives that place.
    places = pygame.key.ScancodeWrapper(range(_SCANCODES))  # type: ignore[arg-type]
    return int(places[ord(character)])


def _sign(key: int, place: int, shift: bool) -> str:
    """Return "plus" or "minus" for a key that has that sign on it, as a browser's zoom does.

    SDL names a key by what it has without Shift. But where the top row has its digits only with
    Shift, it names those keys by the digits, and their signs are known only from the layout.
    """
    if key in _SIGNS:
        return _SIGNS[key]
    if key in _UNDER_PLUS and (shift or key == ord(";")) and not (_place_of("+") or _place_of("=")):
        return "plus"
    if place == pygame.KSCAN_1 and not shift and _place_of("ú") == pygame.KSCAN_LEFTBRACKET:
        return "plus"  # Czech and Slovak
    if place in (pygame.KSCAN_6, pygame.KSCAN_MINUS) and not (shift or _place_of("-")):
        return "minus"  # French
    return ""


def _unmodified_name(key: int, place: int, modifiers: int) -> str:
    if digit := _KEYPAD_PLACES.get(place):
        locked = modifiers & pygame.KMOD_NUM and not modifiers & pygame.KMOD_SHIFT
        if locked or sys.platform == "darwin":  # A Mac has no NumLock.
            return digit
        return _WITHOUT_NUM_LOCK.get(digit, "")
    if name := _DIGIT_PLACES.get(place) or _NAMED.get(key):
        return name
    character, letter = chr(key) if key < _BEYOND_LATIN.stop else "", _LETTER_PLACES.get(place, "")
    if key in _BEYOND_LATIN or (character, letter) in _PUNCTUATION_FOR_LETTERS:
        return "/" if place == pygame.KSCAN_SLASH else letter
    return character.upper() if character.isascii() else character
