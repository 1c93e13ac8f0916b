"""A caption stays on show until it can have been read, at three words a second."""

import math
import re

_WORDS_A_SECOND = 3
# These scripts put no spaces between words, or pack much into one. Each letter counts as a part of
# a word, which gives the pace of subtitles: 5 Han characters a second, 7.5 kana, or 7.5 Hangul.
_DENSE = {
    re.compile("[\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"): 0.6,
    re.compile("[\u3041-\u30ff\uff66-\uff9f\uac00-\ud7a3]"): 0.4,
}
_PUNCTUATION = re.compile("[、。「」（）！？，：；]+")
_RESULT, _RESULT_WORDS = re.compile(r"\{[\w.-]*result\}"), 10  # It becomes a whole sentence.


def reading_seconds(*texts: str) -> float:
    """Return the time that it takes to read all these texts, rounded up to a tenth of a second."""
    text, results = _RESULT.subn(" ", " ".join(texts))
    words: float = results * _RESULT_WORDS
    for letters, weight in _DENSE.items():
        text, count = letters.subn(" ", text)
        words += count * weight
    words += sum(not _PUNCTUATION.fullmatch(each) for each in text.split())
    return math.ceil(round(words / _WORDS_A_SECOND * 10, 6)) / 10
