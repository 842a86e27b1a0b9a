"""Fits knowledge/weights.toml on the model-written material here. Run it after changing a signal or the encoder:

python -m knowledge.calibration agent/tools/llm/examples.*.txt
"""
