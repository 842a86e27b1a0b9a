"""Routes messages with semantic-router, in an environment of its own. A job comes on stdin, and its result on stdout.

Each setting is tried, and the most accurate on these very messages is timed.
"""

import json
import statistics
import sys
import time
from itertools import product

import numpy as np
from semantic_router import IndexedRouter, Route
from semantic_router.encoders import LocalEncoder

job = json.load(sys.stdin)
texts, wanted = zip(*job["rows"], strict=True)
encoder = LocalEncoder(name=job["encoder"], device="cpu")
encoder._model.float()  # The weights come in 16 bits, which are slow on most processors.
routes = [Route(name=tool, utterances=examples) for tool, examples in job["examples"].items()]
router = IndexedRouter(encoder, routes)
vectors = np.array(encoder(list(texts)))
nearest = [list(zip(*router.index.query(vector=vector, top_k=20), strict=True)) for vector in vectors]
AGGREGATIONS = {"sum": sum, "mean": statistics.fmean, "max": max}


def accuracy(setting: tuple[str, int]) -> float:
    aggregate, right = AGGREGATIONS[setting[0]], 0
    for hits, tool in zip(nearest, wanted, strict=True):
        top = sorted(hits, reverse=True)[: setting[1]]
        right += tool == max({name for _, name in top}, key=lambda route: aggregate([s for s, n in top if n == route]))
    return right / len(wanted)


aggregation, top_k = max(product(AGGREGATIONS, (1, 3, 5, 10, 20)), key=accuracy)
router = IndexedRouter(encoder, index=router.index, aggregation=aggregation, top_k=top_k)
outcomes = []
for text in texts:
    began = time.perf_counter()
    outcomes.append((router(text).name, (time.perf_counter() - began) * 1000))
json.dump({"setting": f"{aggregation} of the nearest {top_k}", "outcomes": outcomes}, sys.stdout)
