"""Runs the examples, which check their own answers against DuckDB, and the manual's samples."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from command import save, succeed

ROOT = Path(__file__).parents[2]
PAGES = [
    p for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```python" in p.read_text()
]


@pytest.mark.parametrize("command", [["flights.py"], ["tpch.py", "--scale", "0.01"]], ids=str)
def test_example_agrees_with_duckdb(command):
    script = ROOT / "examples" / "python" / command[0]
    done = subprocess.run([sys.executable, script, *command[1:]], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "DuckDB agrees" in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_in_the_manual_runs(page):
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
    exec("\n".join(blocks), {})


def test_the_commands_in_the_manual_run(tmp_path, monkeypatch):
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    shell = "".join(b for p in pages for b in re.findall(r"```sh\n(.*?)```", p.read_text(), re.S))
    commands = re.findall(r"^rabbet (.*)", shell, re.M)
    assert commands
    monkeypatch.chdir(tmp_path)
    for command in commands:
        for name in re.findall(r"(?<!--out) (\w+\.(?:parquet|arrow))", command):
            save(tmp_path / name, dict.fromkeys(["id", "a_id", "customer_id"], (1, 2, 3)))
        succeed(*shlex.split(command, comments=True))
