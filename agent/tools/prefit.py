"""What `scripts/prefit.py` has worked out ahead, so that a first start need not."""

from pathlib import Path

from agent.router.arrays import Cache

PREFITTED = Path(__file__).with_name("prefitted")
keep = Cache([PREFITTED])
