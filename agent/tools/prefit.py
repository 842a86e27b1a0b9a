"""What `scripts/prefit.py` has worked out ahead, so that a first start need not."""

from pathlib import Path

from agent.router.classify.arrays import Arrays, read

PREFITTED = Path(__file__).with_name("prefitted")


def roles_file(tool: str) -> Path:
    return PREFITTED / f"roles-{tool}.npz"


def trained_roles(tool: str) -> Arrays:
    return read(roles_file(tool))
