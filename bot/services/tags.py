"""Teaching a scope its own tags, and measuring them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.labels import MAX_LABEL_LENGTH, MAX_LABELS, Label, is_unused
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.model import Model
from moodbayes.classifier.recipe import Progress, no_progress
from moodbayes.errors import RefusalError, translatable
from moodbayes.services import corrections, evaluation, imports, models
from moodbayes.services.people import Actor, Subject
from moodbayes.services.tagging import NO_TAG, tag_of
from moodbayes.storage import definitions, examples
from moodbayes.storage.schema import TAGS, ModelKey
from moodbayes.storage.tallies import UNSURE
from moodbayes.store.store import Store
from moodbayes.store.unlearning import forget_unused_tags

NO_TAGS_YET = translatable(
    "There are no tags here yet. Teach one with /tag, such as /tag billing as a reply to a message."
)
_FOLDS, _MOST_TESTED = 5, 3000
_MEANS_NO_TAG = (NO_TAG, UNSURE, "无", "無")


def tag_name(typed: str) -> Label:
    name = " ".join(typed.strip().lstrip("#＃").split()).rstrip(":：,，")
    if not (name and name.isprintable() and len(name) <= MAX_LABEL_LENGTH) or is_unused(name):
        raise RefusalError("A tag needs a name of up to {most} characters.", most=MAX_LABEL_LENGTH)
    return NO_TAG if name.casefold() in _MEANS_NO_TAG else name


def teach(
    store: Store, scope: int, actor: Actor, subject: Subject, name: str, receipt: int | None = None
) -> corrections.Correction:
    with _defined(store, scope, actor, [name]) as [label]:
        return corrections.correct(store, ModelKey(scope, TAGS), actor, subject, label, receipt)


def learn_all(
    store: Store,
    scope: int,
    actor: Actor,
    rows: Sequence[tuple[str, str]],
    source: str,
    receipt: int | None = None,
    progress: Progress = no_progress,
) -> imports.Imported:
    """From pairs of text and name."""
    with _defined(store, scope, actor, [name for _, name in rows]) as labels:
        done = imports.learn_all(
            store, ModelKey(scope, TAGS), actor, [text for text, _ in rows], labels, source, receipt, progress
        )
    return done._replace(only_label=None)


def evaluate(
    store: Store, scope: int, texts: Sequence[str], names: Sequence[str], progress: Progress = no_progress
) -> Report:
    """By the likeliest tag. The unsure ones are those that would get none."""
    labels = spelled_as_known(model_of(store, scope).labels, names)
    return evaluation.evaluate(store, ModelKey(scope, TAGS), texts, labels, progress)


def cross_validated(store: Store, scope: int) -> Report | None:
    """On the scope's own examples, where getting no tag counts as a miss. None if there are too few."""
    recipe, key = model_of(store, scope).recipe, ModelKey(scope, TAGS)
    with store.read() as connection:
        taught = sorted(islice(examples.of_scope(connection, key), _MOST_TESTED), key=lambda each: each.label)
    if len(taught) < 2 * len({each.label for each in taught}) + 1:
        return None
    actual, said = list[Label](), list[Label]()
    for fold in range(_FOLDS):
        tested, rest = taught[fold::_FOLDS], [each for at, each in enumerate(taught) if at % _FOLDS != fold]
        model = Model(recipe).learned([each.text for each in rest], [each.label for each in rest])
        actual += [each.label for each in tested]
        said += [tag_of(verdict) or NO_TAG for verdict in model.classify([each.text for each in tested])]
    return Report.of(recipe.labels, actual, said)


def model_of(store: Store, scope: int) -> Model:
    if model := store.tag_model(scope):
        return model
    raise RefusalError(NO_TAGS_YET)


def spelled_as_known(known: Iterable[Label], typed: Sequence[str]) -> list[Label]:
    """Letter case makes no new tag."""
    spellings = {label.casefold(): label for label in known}
    names = {each: tag_name(each) for each in dict.fromkeys(typed)}
    return [spellings.setdefault(names[each].casefold(), names[each]) for each in typed]


@contextmanager
def _defined(store: Store, scope: int, actor: Actor, typed: Sequence[str]) -> Iterator[list[Label]]:
    """The names as labels of the scope's model. If the lesson fails, they go again."""
    actor.must_teach(scope)
    key = ModelKey(scope, TAGS)
    with store.read() as connection:
        found = definitions.find(connection, key)
    known = [label for label in found.labels if not is_unused(label)] if found and found.scope == scope else [NO_TAG]
    labels = spelled_as_known(known, typed)
    if len(wanted := {*known, *labels}) > MAX_LABELS:
        raise RefusalError("That would be more than {most} tags.", most=MAX_LABELS - 1)
    if len(wanted) == 1:
        raise RefusalError(NO_TAGS_YET)
    if len(wanted) > len(known):
        models.define(store, key, actor, [NO_TAG, *dict.fromkeys(labels)], RecipeChoice("tags"))
    try:
        yield labels
    except BaseException:
        with store.write() as connection:
            forget_unused_tags(connection, key)
        raise
