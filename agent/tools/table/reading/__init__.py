"""From a question to its plans.

It is cut into mentions of a table's columns and cells (lexicon.py, mentions.py), which become typed plans (planning.py,
with conditions.py, targets.py and questions.py). choosing.py decides whether one is proved.
"""
