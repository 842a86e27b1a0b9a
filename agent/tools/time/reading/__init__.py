"""From a request to the question that it asks.

It is cut into pieces (pieces.py, vocabulary.toml), which are read as a question (questions.py) in the light of the
turn before (conversation.py).
"""
