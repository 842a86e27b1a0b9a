"""The docs' examples run, their links lead somewhere, and they name every setting."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from agent import Settings
from agent.tools.specialists.roster import read_roster

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "program",
    [pytest.param(block, id=f"{page.stem}-{n}") for page in PAGES for n, block in enumerate(blocks(page, "python"))],
)
def test_a_python_example_runs(program):
    exec(program, {"__name__": "__main__"})


def test_the_example_file_of_specialists_is_accepted(tmp_path):
    [text] = blocks(ROOT / "docs" / "specialists.md", "json")
    (tmp_path / "specialists.json").write_text(text, encoding="utf-8")
    assert [entry.name for entry in read_roster(tmp_path / "specialists.json", ()).specialists] == ["helpdesk"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_settings_page_names_each_setting_and_no_other():
    named = set(re.findall(r"`(?:SWITCHBOARD_|(?=OPENAI_))(\w+)`", (ROOT / "docs" / "settings.md").read_text("utf-8")))
    assert named == {name.upper() for name in Settings.model_fields}


def test_the_space_runs_the_pinned_gradio():
    [version] = re.findall(r"^sdk_version: (.*)", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    assert f"gradio[mcp]=={version}\n" in (ROOT / "requirements.txt").read_text("utf-8")


def test_the_packages_ranges_admit_the_pinned_versions():
    ranges = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"])
    pins = map(Requirement, re.findall(r"^\w.*", (ROOT / "requirements.txt").read_text("utf-8"), re.MULTILINE))
    for wide, pin in zip(ranges, pins, strict=True):
        # torch's floor in requirements.txt is there for ZeroGPU, and is not a version that we have tested.
        [tested] = (bound.version for bound in pin.specifier if bound.operator in ("==", "<="))
        assert wide.name == pin.name and tested in wide.specifier
