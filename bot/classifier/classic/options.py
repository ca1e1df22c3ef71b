"""The options of the `bestwords` recipe."""

from typing import Literal

FeatureKind = Literal["words", "collocations", "both"]
ScoreName = Literal["chi2", "pmi"]
