"""What the package asks of, and leaves alone in, the program that installs it."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from agent.language.roles.features import Features
from agent.language.roles.models import network
from agent.language.roles.training_examples import TrainingExample
from agent.models.embedded.download import download
from agent.models.history import tokens
from tests.support.app import ROOT

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DECLARED = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"])
RANGES = {each.name: each.specifier for each in DECLARED}
PRIVATE = {
    "chromadb": (
        "knowledge/storage/chroma.py",
        "_identifier_to_system",
        "_server._session",
        "_validate_tenant_database",
    ),
    "langchain-openai": ("agent/models/server/chat.py", "_get_request_payload", "_convert_chunk_to_generation_chunk"),
}


def test_what_is_imported_is_declared():
    subprocess.run([sys.executable, "-m", "deptry", "agent", "knowledge"], cwd=ROOT, check=True)
    assert "onnxruntime" in RANGES and "0.11.0" not in RANGES["pdfplumber"]


@pytest.mark.parametrize("package", PRIVATE)
def test_private_parts_are_used_in_one_file_and_of_one_minor_version(package):
    place, *names = PRIVATE[package]
    sources = [*ROOT.glob("agent/**/*.py"), *ROOT.glob("knowledge/**/*.py")]
    assert [path for path in sources if any(name in path.read_text("utf-8") for name in names)] == [Path(ROOT, place)]
    [lowest] = (bound.version for bound in RANGES[package] if bound.operator == ">=")
    major, minor, *_ = map(int, lowest.split("."))
    assert f"{major}.{minor + 1}" not in RANGES[package]


def test_the_licence_note_says_what_the_rerankers_were_trained_on():
    assert "MS MARCO" in (ROOT / "README.md").read_text("utf-8").partition("## Licence")[2]


def test_fitting_is_repeatable_and_leaves_the_hosts_random_numbers_alone():
    import torch

    examples = [
        TrainingExample(Features(text, []), asked, ()) for text, asked in [("how many", "a"), ("how long", "b")] * 2
    ]
    before = torch.get_rng_state()
    first, second = (network("net", examples, ["a", "b"], ["role"]) for _ in range(2))
    assert torch.equal(torch.get_rng_state(), before)
    assert all((first[key] == second[key]).all() for key in first)


def test_the_embedded_model_leaves_the_hosts_progress_bars_alone():
    from transformers.utils.logging import is_progress_bar_enabled

    from agent.models.embedded.chat import EmbeddedChat

    before = is_progress_bar_enabled()
    EmbeddedChat.load(MODEL, download(MODEL, lambda done, total: None))
    assert is_progress_bar_enabled() == before


@pytest.mark.parametrize(
    "text",
    ["2026-03-14,4821,310.75\n" * 50, "| 4821 | 310.75 |\n" * 50, (ROOT / "LICENSE").read_text("utf-8")],
    ids=["csv", "table", "prose"],
)
def test_the_estimate_of_tokens_is_near_a_real_tokenizers_count(text):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(download(MODEL, lambda done, total: None) / "tokenizer.json"))
    assert 0.9 < tokens(text) / len(tokenizer.encode(text)) < 1.25
