"""Dates inside sentences: "checking in on 28 March and leaving on 4 April, how many nights is that?"

Each mention (mentions.py) gets a role, learned from stories.*.txt: the `start` or the `end`, a `length`, a `pause`, the
place that a time is `from` or is wanted `to`. A reader for each kind of question must then use every one (readers.py).
solving.py picks the reading.
"""
