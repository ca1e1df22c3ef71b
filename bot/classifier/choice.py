"""Which recipe a model uses, as the database records it."""

from dataclasses import dataclass
from typing import Literal

from moodbayes.classifier.recipe import Recipe

RecipeName = Literal["tuned", "textbook", "bestwords"]
FeatureKind = Literal["words", "collocations", "both"]
ScoreName = Literal["chi2", "pmi"]


@dataclass(frozen=True)
class RecipeChoice:
    """The fields after `name` matter to `bestwords` alone."""

    name: RecipeName = "tuned"
    kind: FeatureKind = "words"
    score: ScoreName = "chi2"
    best: int = 1500
    collocations: int = 1000

    def build(self) -> Recipe:
        # Imported here because jieba and nltk take seconds to load, and the tuned recipe needs neither.
        if self.name == "textbook":
            from moodbayes.classifier.classic.textbook import Textbook

            return Textbook()
        if self.name == "bestwords":
            from moodbayes.classifier.classic.bestwords import BestWords

            return BestWords(self.kind, self.score, self.best, self.collocations)
        from moodbayes.classifier.tuned.recipe import Tuned

        return Tuned()

    def __str__(self) -> str:
        return f"bestwords ({self.kind}, {self.score}, {self.best})" if self.name == "bestwords" else self.name
