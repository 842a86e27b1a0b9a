"""What a message asks, and the role of each thing that it mentions.

Two small models learn it from lines such as `divide<TAB>bill's {96|amount}, {4|among} of us, how much each`: a
logistic regression over n-grams, and a recurrent network. They err in different places, so their scores are added.
"""

from agent.language.roles.features import QUESTION, STOP
from agent.language.roles.tagger import Labelling, Tagger
from agent.language.roles.training_examples import ASIDE, NONE, labelled_beside, recombined, unlabelled

__all__ = ["ASIDE", "NONE", "QUESTION", "STOP", "Labelling", "Tagger", "labelled_beside", "recombined", "unlabelled"]
