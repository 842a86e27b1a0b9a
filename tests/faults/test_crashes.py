import re
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.crash import Ledger

pytestmark = pytest.mark.heavy


def test_after_kill_9_every_start_succeeds_and_nothing_confirmed_is_lost():
    said = subprocess.check_output(
        [sys.executable, "-m", "scripts.crash", "2"], cwd=Path(__file__).parents[2], text=True
    )
    assert re.match(r"2 kills: all of [1-9]\d* turns, [1-9]", said)


@pytest.mark.parametrize("event", [("turns", "a"), ("corrections", "a"), ("written", "north.md", 1)])
def test_the_script_would_notice_a_loss(shared_assistant, event):
    ledger = Ledger()
    ledger.check(shared_assistant)
    ledger.note(*event)
    with pytest.raises(AssertionError, match=r"lost|should be whole"):
        ledger.check(shared_assistant)
