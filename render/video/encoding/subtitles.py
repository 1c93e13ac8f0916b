"""An MP4's captions are written beside it as SubRip subtitles."""

import re
from dataclasses import dataclass
from pathlib import Path

from sim.support.files import replacing

# Video players would read these as markup. An invisible "word joiner" prevents that.
_MARKUP = re.compile(r"<(?=[/A-Za-z])|\{(?=\\)|--(?=>)")
_NUMBERS = re.compile(r"[\d,.−%]+")


def subtitles_of(clip: Path) -> Path:
    return clip.with_suffix(".srt")


@dataclass
class _Cue:
    first: int  # the number of its first frame
    end: int
    words: str


class Subtitles:
    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._cues: list[_Cue] = []

    def add(self, frame: int, words: str) -> None:
        """Note a frame's caption. If only its numbers change, start a new cue once a second."""
        last = self._cues[-1] if self._cues else None
        running = last and _NUMBERS.sub("", last.words) == _NUMBERS.sub("", words)
        if last and running and (words == last.words or frame - last.first < self._rate):
            last.end, last.words = frame + 1, words
        else:
            self._cues.append(_Cue(frame, frame + 1, words))

    def save(self, path: Path) -> None:
        """Write the file, if there has been any caption."""
        blocks: list[str] = []
        for cue in self._cues:
            if lines := [each for each in cue.words.splitlines() if each.strip()]:
                words = _MARKUP.sub("\\g<0>\N{WORD JOINER}", "\n".join(lines))
                times = f"{self._time(cue.first)} --> {self._time(cue.end)}"
                blocks.append(f"{len(blocks) + 1}\n{times}\n{words}\n\n")
        if blocks:
            with replacing(path) as draft:
                draft.write_text("".join(blocks), encoding="utf-8", errors="replace")

    def _time(self, frame: int) -> str:
        seconds, thousandths = divmod(frame * 1000 // self._rate, 1000)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{thousandths:03}"
