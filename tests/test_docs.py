"""The manual's Python examples run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: (path, path.read_text(encoding="utf-8"))
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}


@pytest.mark.parametrize("name", [name for name, (_, text) in PAGES.items() if "```python" in text])
def test_examples_run_and_print_what_the_page_shows(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "tests" / "io" / "files" / "workbook.xlsx", "trial.xlsx")
    for file, text in re.findall(r"This file, `(.+?)`.*?```text\n(.*?)```", PAGES[name][1], re.S):
        Path(file).write_text(text, encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", PAGES[name][1], re.S)
    for code, shown in examples:
        exec(code, {})
        printed = capsys.readouterr().out
        assert printed.strip()
        assert printed.startswith(shown)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files(name):
    path, text = PAGES[name]
    targets = re.findall(r"\]\((?!http|/|\?)([^)#]+)", text)
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [name for name in list(PAGES)[1:] if f"docs/{name}" not in PAGES["README.md"][1]] == []
