"""Fits weights.toml and prior.json on the model-written material here. Run it after changing a signal or a model:

python -m knowledge.calibration agent/tools/llm/examples.*.txt
"""
