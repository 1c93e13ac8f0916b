import shutil
import zipfile

import pytest

from tests.helpers import ROOT, process
from tests.user_folders import user_folders


@pytest.mark.slow
def test_the_wheel_runs_from_a_read_only_folder_with_no_writable_home(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info")
    )
    built = process("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    assert built.status == 0, built.err
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    files = set(installed.rglob("*"))
    assets = {path.relative_to(source) for path in (source / "assets").rglob("*") if path.is_file()}
    assert assets <= {path.relative_to(installed) for path in files}
    assert (
        "symbiolab = symbiolab.cli:main" in next(installed.glob("*/entry_points.txt")).read_text()
    )

    # Not even root can make a folder inside a file.
    home = tmp_path / "home"
    home.write_text("")
    folders = user_folders(home) | {"HOME": str(home), "NUMBA_CACHE_DIR": None}
    script = "import sim; from symbiolab.cli import main; print(sim.__file__); main()"
    result = process(
        "-B", "-c", script, "--frames", 30, "--json", cwd=installed, PYTHONPATH=None, **folders
    )
    assert result.status == 0, result.err
    assert result.out.startswith(str(installed))
    assert '"digest"' in result.out
    assert set(installed.rglob("*")) == files
