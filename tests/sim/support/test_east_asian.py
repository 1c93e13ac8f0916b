"""The language of a text, and where its lines may end."""

import textwrap
import unicodedata

import pytest

from sim.support import east_asian
from sim.support.east_asian import JAPANESE, KOREAN, SIMPLIFIED, TRADITIONAL


@pytest.mark.parametrize(
    ("text", "locale", "language"),
    [
        ("協力する", "zh_CN.UTF-8", JAPANESE),
        ("ﾛﾎﾞｯﾄ", "ko_KR.UTF-8", JAPANESE),
        ("협력 直", "ja_JP.UTF-8", KOREAN),
        ("我们", "ja_JP.UTF-8", SIMPLIFIED),
        ("你們", "C", TRADITIONAL),
        ("労働", "zh_CN.UTF-8", JAPANESE),
        ("直骨", "en_GB.UTF-8", JAPANESE),
        ("直骨", "zh_CN.UTF-8", SIMPLIFIED),
        ("直骨", "zh_TW.UTF-8", TRADITIONAL),
        ("直骨", "Chinese (Traditional)_Taiwan.950", TRADITIONAL),
        ("直骨", "Korean_Korea.949", KOREAN),
        ("直骨", "kok_IN", JAPANESE),
    ],
)
def test_the_text_decides_the_language_and_else_the_locale(monkeypatch, text, locale, language):
    monkeypatch.setenv("LC_ALL", locale)
    assert east_asian.language_of(text) == language


def test_pieces_are_joined_and_nothing_else_changes():
    assert east_asian.composed(unicodedata.normalize("NFD", "ロボット 한글")) == "ロボット 한글"
    assert east_asian.composed("葛\U000e0100城") == "葛城"
    for kept in "\ufa19戸", "e\u0301", "ﾛﾎﾞｯﾄ":
        assert east_asian.composed(kept) == kept


@pytest.mark.parametrize(
    ("text", "columns", "lines"),
    [
        ("協力する。みて", 8, "協力す|る。みて"),
        ("みてね「協力」", 8, "みてね|「協力」"),
        ("協力する）ロボ", 8, "協力す|る）ロボ"),
        ("協力ロボー", 8, "協力ロ|ボー"),
        ("協力ロボット", 8, "協力ロ|ボット"),
        ("これはrewardです", 10, "これは|rewardです"),
        ("ｱｲｳﾎﾞｴ", 4, "ｱｲｳ|ﾎﾞｴ"),
        ("로봇은 협력한다", 12, "로봇은|협력한다"),
        ("。。。", 2, "。|。|。"),
    ],
)
def test_lines_end_where_the_language_allows(text, columns, lines):
    assert east_asian.fill(text, columns).split("\n") == lines.split("|")


def test_filling_cuts_short_and_leaves_other_text_to_the_usual_rules():
    assert east_asian.fill("1: 協力するロボット", 10, max_lines=1) == "1: 協力す…"
    assert east_asian.fill("a well-kept grove", 8) == textwrap.fill("a well-kept grove", 8)
    assert east_asian.rejoined(("協力", "する", "a", "b", "한글")) == "協力するa b 한글"
