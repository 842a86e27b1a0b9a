import argparse
from collections import defaultdict
from pathlib import Path

from knowledge.calibration.fitting import fit, fit_prior, fit_proof
from knowledge.calibration.material import cases, own_cases
from knowledge.models.encoder import DEFAULT, STAND_IN, Encoder
from knowledge.models.reranker import MODELS, Reranker
from knowledge.search import prior, weights
from knowledge.search.pipeline import Effort
from knowledge.search.retriever import Retriever


def main() -> None:
    parser = argparse.ArgumentParser(description=f"Fit {weights.PATH.name} again.")
    parser.add_argument("files", type=Path, nargs="*", help="small talk, one a line; with none, `proved` alone")
    if files := parser.parse_args().files:
        fit_search([line for path in files for line in path.read_text(encoding="utf-8").splitlines()])
    weights.save({**weights.fitted(), "proved": fit_proof(own_cases(Retriever.default(Encoder(DEFAULT))))})


def fit_search(lines: list[str]) -> None:
    # More candidates give the fit more wrong ones to learn from.
    effort = Effort(candidates=12, characters=4500)
    english, multilingual = (Reranker(kind, remembered=1_000_000) for kind in MODELS)
    if failed := [reranker.status.detail for reranker in (english, multilingual) if not reranker.load()]:
        raise SystemExit(failed[0])
    everyday = [line for line in lines if line.strip() and not line.startswith("#")]
    prior.save({name: fit_prior(Encoder(name), everyday) for name in (DEFAULT, STAND_IN)})
    retriever = Retriever(Encoder(DEFAULT), english, multilingual, defaultdict(lambda: defaultdict(float)), effort)
    weights.save(fit(list(cases(retriever, everyday))))


if __name__ == "__main__":
    main()
