"""These are the rules of Japanese, Chinese and Korean text: its language, and where lines end."""

import locale
import os
import re
import textwrap
import unicodedata
from bisect import bisect_right
from itertools import accumulate

JAPANESE, KOREAN = "Japanese", "Korean"
SIMPLIFIED, TRADITIONAL = "Chinese (Simplified)", "Chinese (Traditional)"
WIDE_SPACE = "\N{IDEOGRAPHIC SPACE}"

# Patterns with such wide ranges are slow to compile, so that is left until they are used.
_KANA = r"[\u3041-\u30fa\u31f0-\u31ff\uff66-\uff9f]"
_HANGUL = r"[\u1100-\u11ff\u3131-\u318e\uac00-\ud7ff\uffa0-\uffdc]"
# Korean has spaces between its words. These characters are written without any.
_UNSPACED = (
    r"[\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff9f\U00020000-\U0003ffff]"
)
_ANY = f"{_UNSPACED}|{_HANGUL}"
_IN_PIECES = r".[\u3099\u309a]|[\uac00-\ud7a3]?[\u1100-\u11ff]+"
_VARIANT_MARKS = rf"(?<={_UNSPACED})[\ufe00-\ufe0f\U000e0100-\U000e01ef]"
# Unicode's categories of closing punctuation and of marks that belong to the character before
_NEVER_FIRST = "Pe", "Pf", "Po", "Pd", "Lm", "Sk", "Mn", "Zs"
_NEVER_LAST = "Ps", "Pi", "Sc"  # opening punctuation, and signs of money
# Each language has the names of its locales, and an old encoding that holds its usual characters.
_SIGNS = {
    JAPANESE: ("ja(?![a-z])|japanese", "shift_jis"),
    SIMPLIFIED: ("(zh|chinese)(?!.*(tw|hk|mo|hant|traditional|taiwan|hong))", "gb2312"),
    TRADITIONAL: ("zh|chinese", "big5"),
    KOREAN: ("ko(?![a-z])|korean", "euc_kr"),
}


def is_in(text: str) -> bool:
    """Say whether the text has any Japanese, Chinese or Korean character."""
    return _has(_ANY, text)


def _has(pattern: str, text: str) -> bool:
    may_have = not text.isascii() and any(unicodedata.east_asian_width(c) in "WFH" for c in text)
    return may_have and bool(re.search(pattern, text))


def composed(text: str) -> str:
    """Join the kana and Hangul that come in pieces, as in the names of files from a Mac."""
    if not is_in(text):
        return text
    # Normalising the whole text would also swap some characters of people's names for others.
    text = re.sub(_IN_PIECES, lambda pieces: unicodedata.normalize("NFC", pieces[0]), text)
    return re.sub(_VARIANT_MARKS, "", text)


def language_of(text: str) -> str:
    """Guess the language, since each gives the shared characters shapes of its own.

    Kana or Hangul settle it. Otherwise it is the language that uses most of the characters,
    and among equals the user's own.
    """
    if _has(_KANA, text):
        return JAPANESE
    if _has(_HANGUL, text):
        return KOREAN
    letters, own = "".join(re.findall(_ANY, text)), _own_language()

    def merit(language: str) -> tuple[int, bool]:
        encoding = _SIGNS[language][1]
        return len(letters.encode(encoding, "ignore").decode(encoding)), language == own

    return max(_SIGNS, key=merit)


def _own_language() -> str | None:
    names = (os.environ.get(each) for each in ("LC_ALL", "LC_CTYPE", "LANG"))
    name = next(filter(None, names), locale.setlocale(locale.LC_CTYPE)).lower()
    return next((each for each, signs in _SIGNS.items() if re.match(signs[0], name)), None)


def line_end(text: str, most: int) -> int:
    """Return where to end the first line, if only `most` characters of the text fit on it."""
    for end in range(min(most, len(text) - 1), 0, -1):
        if text[end] == " " or _may_part(text[end - 1], text[end]):
            return end
    return max(most, 1)


def _may_part(last: str, following: str) -> bool:
    """Say whether a line may end between two characters, though no space follows."""
    return _has(_UNSPACED, last + following) and not (
        last == " "
        or unicodedata.category(last) in _NEVER_LAST
        or unicodedata.category(following) in _NEVER_FIRST
        or "LETTER SMALL" in unicodedata.name(following, "")  # a small kana
    )


def rejoined(lines: tuple[str, ...]) -> str:
    """Make one line of several, with a space only where the language has one."""
    text = lines[0]
    for line in lines[1:]:
        text += line if _has(_UNSPACED, text[-1:] + line[:1]) else f" {line}"
    return text


def columns_of(letter: str) -> int:
    return 2 if unicodedata.east_asian_width(letter) in "WF" else 1


def fill(text: str, columns: int, max_lines: int | None = None) -> str:
    """Wrap text as `textwrap.fill` does, but give each wide character two columns."""
    if not is_in(text):
        return textwrap.fill(text, columns, max_lines=max_lines, placeholder="…")
    lines: list[str] = []
    text = re.sub(r"\s", " ", composed(text), flags=re.ASCII)
    while text:
        widths = list(accumulate(map(columns_of, text[: columns + 1])))
        if widths[-1] <= columns:
            return "\n".join([*lines, text])
        if len(lines) + 1 == max_lines:
            return "\n".join([*lines, text[: bisect_right(widths, columns - 1)] + "…"])
        end = line_end(text, bisect_right(widths, columns))
        lines.append(text[:end])
        text = text[end:].lstrip()
    return "\n".join(lines)
