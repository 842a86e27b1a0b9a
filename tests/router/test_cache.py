import pickle
from pathlib import Path

import numpy as np
import pytest

from agent.router import heads
from agent.router.cache import cached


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
    cached(tmp_path, "head", "inputs", fitted)
    [path] = tmp_path.glob("head-*")
    damage(path)
    assert cached(tmp_path, "head", "inputs", fitted)["weights"].tolist() == list(range(1000))
    assert cached(tmp_path, "head", "inputs", pytest.fail)["weights"].tolist() == list(range(1000))
    assert not Path("sprung").exists()


def test_a_cache_folder_that_cannot_be_written_stops_nothing(tmp_path):
    (tmp_path / "file").touch()
    assert cached(tmp_path / "file" / "cache", "head", "inputs", fitted)["weights"].size == 1000


def test_a_start_with_the_classifier_cached_fits_nothing(make_assistant, monkeypatch):
    with make_assistant() as first:
        before = first.route("tell me about otters")
    for head in (heads.Wording, heads.Meaning):
        monkeypatch.setattr(head, "fit", pytest.fail)
    assert make_assistant().route("tell me about otters").scores == pytest.approx(before.scores, abs=1e-4)
