import pickle
from pathlib import Path

import numpy as np
import pytest

from agent.router.classify.arrays import Cache
from agent.router.classify.linear_models import EmbeddingClassifier, NgramClassifier
from knowledge.models.encoder import Encoder


class Trap:
    def __reduce__(self):
        return Path("sprung").touch, ()


def fitted():
    return {"weights": np.arange(1000)}


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:500]),
        flip_a_byte,
        lambda path: path.write_bytes(pickle.dumps(Trap())),
        lambda path: np.savez(path, name=path.name, weights=np.array([Trap()])),
    ],
)
def test_a_damaged_cache_is_fitted_again_and_runs_no_code(tmp_path, damage):
    Cache([tmp_path])("head", "inputs", fitted)
    [path] = tmp_path.glob("head-*")
    damage(path)
    assert Cache([tmp_path])("head", "inputs", fitted)["weights"].tolist() == list(range(1000))
    assert Cache([tmp_path])("head", "inputs", pytest.fail)["weights"].tolist() == list(range(1000))
    assert not Path("sprung").exists()


def test_a_cache_folder_that_cannot_be_written_stops_nothing(tmp_path):
    (tmp_path / "file").touch()
    assert Cache([tmp_path / "file" / "cache"])("head", "inputs", fitted)["weights"].size == 1000


def test_a_first_start_fits_only_the_ngrams_and_a_second_nothing(make_assistant, monkeypatch, tmp_path):
    stale = "agent/tools/prefitted is out of date: run python -m scripts.prefit"
    with monkeypatch.context() as patch, make_assistant(cache_dir=tmp_path / "cache") as first:
        patch.setattr(EmbeddingClassifier, "fit", lambda *_: pytest.fail(stale))
        patch.setattr(Encoder, "embed_all", lambda *_: pytest.fail(stale))
        first.router.prepare()
    monkeypatch.setattr(NgramClassifier, "fit", pytest.fail)
    assert make_assistant(cache_dir=tmp_path / "cache").route("tell me about otters").calls[0].tool == "llm"
