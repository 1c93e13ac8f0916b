"""Files are written whole or not at all, and no TOML file is too costly to refuse."""

import os
import sys
import tomllib

import pytest

from sim.support import files
from sim.support.errors import UserError
from sim.support.files import check_output, read_toml, replacing
from tests.helpers import process

KILLED = """
import os, pathlib, sys
from sim.support import files
if sys.argv[2] == "named":
    files.OPEN_FILES = pathlib.Path("no such folder")
with files.replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("half")
    os._exit(9)
"""


@pytest.fixture(params=["nameless", "named"])
def kind(request, monkeypatch, tmp_path):
    if request.param == "named":  # as on a system without /proc
        monkeypatch.setattr(files, "OPEN_FILES", tmp_path / "no such folder")
    elif sys.platform != "linux":
        pytest.skip("only Linux has files without names")
    return request.param


def write(path, text, failure=None):
    with replacing(path) as draft:
        draft.write_text(text)
        if failure:
            raise failure


def texts(folder):
    return sorted(path.read_text() for path in folder.iterdir())


def test_a_kill_leaves_the_old_file_and_no_lasting_draft(tmp_path, kind):
    write(tmp_path / "run", "old")
    assert process("-c", KILLED, tmp_path / "run", kind).status == 9
    assert texts(tmp_path) == (["old"] if kind == "nameless" else ["half", "old"])
    write(tmp_path / "another", "new")
    assert texts(tmp_path) == ["new", "old"]


def test_a_draft_in_use_is_left_to_its_writer(tmp_path, kind):
    with replacing(tmp_path / "first") as draft:
        draft.write_text("first")
        assert process("-c", KILLED, tmp_path / "second", kind).status == 9
    assert (tmp_path / "first").read_text() == "first"


@pytest.mark.parametrize("before", [["old"], []])
def test_a_failed_write_leaves_the_folder_as_it_was(tmp_path, kind, before):
    for text in before:
        write(tmp_path / "run", text)
    with pytest.raises(UserError, match="No space"):
        write(tmp_path / "run", "half", OSError(28, "No space left on device"))
    assert texts(tmp_path) == before


def test_a_folder_is_tested_by_writing_to_it(tmp_path, kind, monkeypatch):
    """As on Windows, where os.access allows what an access list denies."""
    check_output(tmp_path / "run", force=False)
    assert texts(tmp_path) == []

    def denied(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "open", denied)
    monkeypatch.setattr(type(tmp_path), "open", denied)
    with pytest.raises(UserError, match="cannot be written to: Access is denied"):
        check_output(tmp_path / "run", force=False)


@pytest.mark.parametrize(
    "text",
    [
        "a." * 30_000 + "a = 1",
        "[" + '"a" . ' * 30_000 + "a]",
        "map = '''\n#'''\nx = {" + "'#'." * 30_000 + "a = 1}",
        "x = " + "{a.a.a.a.a.a.a.a = " * 200 + "1" + "}" * 200,
        "x = " + "[" * 100 + "]" * 100,
    ],
    ids=["key", "header", "after a string", "inline tables", "lists"],
)
def test_deep_toml_is_refused(tmp_path, text):
    (tmp_path / "deep.toml").write_text(text)
    with pytest.raises(UserError, match="levels deep"):
        read_toml(tmp_path / "deep.toml")


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_dots_in_text_comments_and_numbers_are_no_key(tmp_path, quote):
    dots = "t." * 200
    text = f'map = {quote}{dots}{quote} # it\'s {dots}\nb = "\\"{dots}"\nc = [{"0.5, " * 99}]'
    (tmp_path / "dots.toml").write_text(text)
    assert read_toml(tmp_path / "dots.toml") == tomllib.loads(text)
