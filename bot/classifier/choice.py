"""Which recipe a model uses, as the database records it."""

from dataclasses import dataclass
from typing import Literal

from moodbayes.classifier.classic.options import FeatureKind, ScoreName
from moodbayes.classifier.labels import Labels
from moodbayes.classifier.recipe import Recipe
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.errors import MoodbayesError

RecipeName = Literal["tuned", "textbook", "bestwords", "tags"]


@dataclass(frozen=True)
class RecipeChoice:
    """The fields after `name` matter to `bestwords` alone."""

    name: RecipeName = "tuned"
    kind: FeatureKind = "words"
    score: ScoreName = "chi2"
    best: int = 1500
    collocations: int = 1000

    def build(self, labels: Labels = SENTIMENTS) -> Recipe:
        # Imported here because jieba and nltk take seconds to load, and the tuned recipe needs neither.
        if self.name == "textbook":
            from moodbayes.classifier.classic.textbook import Textbook

            return Textbook(labels)
        if self.name == "bestwords":
            from moodbayes.classifier.classic.bestwords import BestWords

            return BestWords(labels, self.kind, self.score, self.best, self.collocations)
        if self.name == "tags":
            from moodbayes.classifier.tags.recipe import Tags

            return Tags(labels)
        if labels != SENTIMENTS:
            raise MoodbayesError("The tuned recipe is for sentiment alone; other labels need another.")
        from moodbayes.classifier.tuned.recipe import Tuned

        return Tuned()

    def __str__(self) -> str:
        return f"bestwords ({self.kind}, {self.score}, {self.best})" if self.name == "bestwords" else self.name
