"""The examples check their own answers against DuckDB."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("command", [["flights.py"], ["tpch.py", "--scale", "0.01"]], ids=str)
def test_example_agrees_with_duckdb(command):
    script = ROOT / "examples" / "python" / command[0]
    done = subprocess.run([sys.executable, script, *command[1:]], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "DuckDB agrees" in done.stdout


def test_the_code_in_the_python_page_runs():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.S)
    assert blocks
    exec("\n".join(blocks), {})
