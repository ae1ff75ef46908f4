import os
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import divcore
from divcore.cli import outputs, study
from divcore.cli.main import cli


def test_a_failed_write_leaves_the_previous_output(tmp_path, monkeypatch):
    def full_disk(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (path := tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(click.FileError, match="No space"):
        outputs.write(path, "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]


@pytest.mark.skipif(os.name != "posix", reason="links and modes are POSIX's")
def test_a_write_keeps_a_link_and_the_files_privacy(tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    outputs.write(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


@pytest.mark.parametrize("command", ["size tails", "report --tables 10", "power tails"])
@pytest.mark.parametrize("folder", ["missing", "."])
def test_the_destination_is_checked_before_the_work(command, folder, tmp_path, monkeypatch):
    def denied(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "touch", denied)
    for work in ("search_sample_size", "run_times", "Study.stream"):
        monkeypatch.setattr(f"{study.__name__}.{work}", None)
    path = tmp_path / folder / "out.csv"
    result = CliRunner().invoke(cli, ["study", *command.split(), "--csv", str(path)])
    assert "Could not open file" in result.stderr


def test_redirected_output_keeps_any_name_under_a_windows_code_page(tmp_path):
    (data := tmp_path / "Δ.csv").write_text("Δ weight,b\n1.5,4\n2.5,6\n2,9\n", encoding="utf-8")
    printed = subprocess.check_output(
        [sys.executable, "-m", "divcore", "compare", data, "--csv", tmp_path / "Δ tests.csv"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        cwd=Path(divcore.__file__).parents[1],
    )
    assert "“Δ weight”" in printed.decode("utf-8")
    assert (tmp_path / "Δ tests.csv").exists()
