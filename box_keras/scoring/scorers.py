"""The scorer that suits a model."""

import keras

from box_keras.models import baseline_name
from box_keras.scoring.baseline_scorer import BaselineScorer
from box_keras.scoring.scorer import Scorer

AnyScorer = Scorer | BaselineScorer


def scorer_for(model: keras.Model) -> AnyScorer:
    return BaselineScorer(model) if baseline_name(model) else Scorer(model)
