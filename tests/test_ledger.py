"""Whatever is learned, relabelled and undone, the stored counts equal a recount of the stored examples."""

import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.labels import LABELS
from moodbayes.services import corrections, history, imports, rebuilding
from moodbayes.services.core import Core
from moodbayes.services.people import LOCAL_OPERATOR, Subject
from moodbayes.settings import load_settings
from moodbayes.storage import examples, lessons, segments
from moodbayes.storage.errors import AlreadyAppliedError
from moodbayes.storage.schema import SHARED

CHAT = -(1 << 51)
TEXTS = ["so good", "SO  good", "not good at all", "the train is at noon", "今天很开心", "太差了 👎", "a\0b", "?!"]
scopes, labelled = st.sampled_from([SHARED, CHAT]), st.tuples(st.sampled_from(TEXTS), st.sampled_from(LABELS))
steps = st.lists(
    st.tuples(st.just("correct"), scopes, labelled)
    | st.tuples(st.just("import"), scopes, st.lists(labelled, min_size=1, max_size=5))
    | st.tuples(st.just("undo"), scopes, st.integers(0, 20)),
    max_size=12,
)


def open_empty(url, recipe="tuned"):
    return Core(load_settings(db=url), RecipeChoice(recipe), starter=False)


def correct(core, scope, text, label, receipt=None):
    return corrections.correct(core, scope, LOCAL_OPERATOR, Subject(text, None), label, receipt)


def learn_all(core, scope, pairs):
    return imports.learn_all(core, scope, LOCAL_OPERATOR, *zip(*pairs, strict=True), "file.csv")


def undo_last(core, scope):
    history.undo_last(core, [scope], LOCAL_OPERATOR)


def counts(core, scope=CHAT):
    layers = core.models.get(scope).layers
    return layers.base.merged(), layers.chat.merged(), layers.whole.merged()


def lesson_ids(core, scope):
    with core.database.read() as connection:
        return [lesson_id for lesson_id, _ in lessons.newest(connection, [scope])]


def stored(core, scope):
    with core.database.read() as connection:
        return [(example.text, example.label) for example in examples.of_scope(connection, scope)]


@pytest.mark.parametrize("recipe", ["tuned", "textbook", "bestwords"])
def test_any_sequence_leaves_counts_equal_to_a_recount_and_undoes_to_the_start(database_url, recipe):
    with open_empty(database_url, recipe) as core, open_empty(database_url) as other_process:
        start = counts(core)

        @settings(max_examples=20)
        @given(steps)
        def run(sequence):
            for action, scope, detail in sequence:
                if action == "correct":
                    correct(core, scope, *detail)
                    assert core.models.get(scope).classify([detail[0]])[0].label == detail[1]
                elif action == "import":
                    learn_all(core, scope, detail)
                elif taught := lesson_ids(core, scope):
                    history.undo(core, [scope], LOCAL_OPERATOR, taught[detail % len(taught)])
            assert rebuilding.check(core.database) == []
            with other_process.database.read() as connection:
                assert other_process.models.load(connection, CHAT).model.layers.whole.merged() == counts(core)[2]
            for scope in (SHARED, CHAT):
                for _ in lesson_ids(core, scope):
                    undo_last(core, scope)
            assert counts(core) == start
            with core.database.read() as connection:
                assert segments.scopes(connection) == []

        run()


def test_undoing_a_relabel_restores_the_earlier_counts_on_the_starter(db):
    with Core(load_settings(db=db)) as core:
        start = counts(core)
        correct(core, CHAT, "the deploy is cooked", "negative")
        once = counts(core)
        assert once != start
        assert correct(core, CHAT, "The deploy is COOKED", "negative").lesson_id is None
        assert counts(core) == once
        correct(core, CHAT, "the deploy is cooked", "positive")
        assert stored(core, CHAT) == [("the deploy is cooked", "positive")]
        undo_last(core, CHAT)
        assert counts(core) == once
        undo_last(core, CHAT)
        assert counts(core) == start


def test_an_update_delivered_again_changes_nothing_even_after_a_relabel(database_url):
    with open_empty(database_url) as core:
        correct(core, CHAT, "fine", "positive", receipt=1)
        correct(core, CHAT, "fine", "negative", receipt=2)
        with pytest.raises(AlreadyAppliedError):
            correct(core, CHAT, "fine", "positive", receipt=1)
        assert stored(core, CHAT) == [("fine", "negative")]


def test_an_import_reports_what_it_relabelled_and_skipped(database_url):
    with open_empty(database_url) as core:
        learn_all(core, SHARED, [("known", "positive"), ("changed", "positive")])
        rows = [
            ("known", "positive"),
            ("changed", "negative"),
            ("torn", "positive"),
            ("torn", "neutral"),
            (" ", "neutral"),
        ]
        done = learn_all(core, SHARED, rows)
        assert (done.learned, done.relabelled, done.skipped, done.contradicted) == (2, 1, 3, 1)
        assert sorted(stored(core, SHARED)) == [("changed", "negative"), ("known", "positive"), ("torn", "neutral")]


def test_a_correction_made_during_an_import_is_accounted_for(database_url):
    with open_empty(database_url) as core:

        def meanwhile(_done):
            correct(core, CHAT, "so good", "negative")

        imports.learn_all(core, CHAT, LOCAL_OPERATOR, ["so good"], ["positive"], "file.csv", progress=meanwhile)
        assert stored(core, CHAT) == [("so good", "positive")]
        assert rebuilding.check(core.database) == []


def test_concurrent_writers_keep_counts_exact(database_url):
    open_empty(database_url).close()

    def teach(label):
        with open_empty(database_url) as core:
            for number in range(25):
                correct(core, CHAT, f"text number {number % 10}", label)

    threads = [threading.Thread(target=teach, args=(label,)) for label in LABELS]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with open_empty(database_url) as core:
        assert len(stored(core, CHAT)) == 10
        assert rebuilding.check(core.database) == []


def test_verdicts_go_on_while_a_new_shared_model_is_read_in(tmp_path, monkeypatch):
    with open_empty(tmp_path / "new.db") as core:
        correct(core, CHAT, "mine", "neutral")
        core.models.get(CHAT)
        correct(core, CHAT, "mine", "negative")
        learn_all(core, SHARED, [("theirs", "positive")])
        reading, may_finish, read = threading.Event(), threading.Event(), segments.read

        def slowly(connection, key):
            if key.scope == SHARED:
                reading.set()
                may_finish.wait(30)
            return read(connection, key)

        def taught():
            return [verdict.taught and verdict.label for verdict in core.models.get(CHAT).classify(["mine", "theirs"])]

        monkeypatch.setattr(segments, "read", slowly)
        first = threading.Thread(target=taught)
        first.start()
        assert reading.wait(30)
        assert taught() == ["negative", False]
        may_finish.set()
        first.join()
        assert taught() == ["negative", "positive"]


def test_a_scope_keeps_few_segments_however_many_corrections(tmp_path):
    with open_empty(tmp_path / "new.db") as core:
        for number in range(150):
            correct(core, CHAT, f"w{number}a w{number}b", LABELS[number % 3])
        assert len(core.models.get(CHAT).layers.chat.segments) <= 4


def test_changing_recipe_and_back_loses_no_example(database_url):
    rows = [("好", "positive"), ("好", "positive"), ("好", "negative"), ("差", "negative"), ("\u3000", "negative")]
    with open_empty(database_url, "textbook") as core:
        learn_all(core, SHARED, rows)
        correct(core, CHAT, "还行", "neutral")
        before = counts(core)
        rebuilding.rebuild(core.database, RecipeChoice("tuned"), False)
        assert stored(core, SHARED) == rows[2:]
        assert rebuilding.check(core.database) == []
        rebuilding.rebuild(core.database, RecipeChoice("textbook"), False)
        assert stored(core, SHARED) == rows
        assert counts(core) == before
