"""The tests touch nothing of the user's."""

import sys
from pathlib import Path

import matplotlib
import pytest
from platformdirs import PlatformDirs
from platformdirs.macos import MacOS

from sim.compiling import cache
from tests.helpers import ROOT


@pytest.mark.parametrize("system", [PlatformDirs, MacOS], ids=["this system", "macOS"])
def test_each_test_has_user_folders_of_its_own(tmp_path, system):
    if system is MacOS and sys.platform == "win32":
        pytest.skip("needs POSIX paths")
    folders = system("symbiolab", appauthor=False)
    for kind in "state", "cache", "documents":
        assert tmp_path in getattr(folders, f"user_{kind}_path").parents


def test_machine_code_and_fonts_are_cached_in_the_checkout():
    for folder in cache.folder(), matplotlib.get_cachedir(), matplotlib.get_configdir():
        assert ROOT.resolve() in Path(folder).resolve().parents
