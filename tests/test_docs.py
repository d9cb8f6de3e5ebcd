"""Each page's python and sh blocks run, in order, beside the demo's files."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import logcov
from logcov.cli import COMMANDS
from logcov.demo import ACTIONS

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^( *)```(python|sh)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
FENCED = re.compile(r"^( *)```.*?^\1```", re.MULTILINE | re.DOTALL)
# These build the project or run this very test, and the `demo` fixture has run the last.
SKIPPED = re.compile(r"^\s*((make|pip|cmake|git) .*|logcov demo --keep demo\b.*)$", re.MULTILINE)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs") / "demo"
    command = [sys.executable, "-m", "logcov", "demo", "--keep", folder]
    return folder, subprocess.check_output(command, text=True)


def test_the_demo_says_that_it_is_synthetic_and_names_each_action(demo):
    _, out = demo
    assert "synthetic" in out
    assert re.findall(r"^(\S+) +\1 +[\d.]+$", out, re.MULTILINE) == list(ACTIONS)


def test_the_demo_keeps_out_of_a_folder_in_use(demo, run):
    result = run("demo", "--keep", demo[0])
    assert result.status == 1 and "is in use" in result.err


def program(page):
    """One script for a page, so that its Python blocks share their variables."""
    steps = ["import subprocess as _subprocess"]
    for indent, language, block in BLOCK.findall(page.read_text()):
        code = re.sub(f"(?m)^{indent}", "", block)
        if language == "sh":
            code = f'logcov() {{ "{sys.executable}" -m logcov "$@"; }}\n' + SKIPPED.sub("", code)
            code = f"_subprocess.run(['bash', '-euo', 'pipefail', '-c', {code!r}], check=True)"
        steps.append(code)
    return "\n".join(steps)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_examples(page, demo, tmp_path):
    shutil.copytree(demo[0], tmp_path / "demo")
    environment = os.environ | {"MPLBACKEND": "agg"}
    command = [sys.executable, "-c", program(page)]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them: lower case, with no punctuation and a hyphen for each space."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\(([^):\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_a_link_to_a_missing_page_or_heading_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    links = "[1](#the-unknown) [2](a.md#the-unknown) [3](b.md) [4](a.md#gone) [5](#comment)"
    page.write_text(f"# The `(unknown)`\n{links}\n```sh\n# comment\n```\n")
    assert broken_links(page) == ["b.md", "a.md#gone", "#comment"]


def test_the_reference_has_every_command_and_option_and_no_other(run):
    reference = prose(ROOT / "docs/commands.md")
    assert set(re.findall(r"^## ([a-z]+)$", reference, re.MULTILINE)) == set(COMMANDS)
    helps = "".join(run(command, "--help").out for command in COMMANDS)
    names = re.findall(r"^  ((?:-[\w-]+,? )+)", helps, re.MULTILINE)
    options = set(re.findall(r"--[\w-]+", " ".join(names))) - {"--help"}
    assert set(re.findall(r"`(--[\w-]+)", reference)) == options


def test_the_python_reference_has_every_public_name():
    words = re.findall(r"`(?:logcov\.)?(\w+)", prose(ROOT / "docs/api.md"))
    assert {*logcov.__all__, *logcov.Recognizer().get_params()} - set(words) == set()
