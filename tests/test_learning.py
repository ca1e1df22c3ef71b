"""Whatever is learned, relabelled and undone, the stored counts equal a recount of the stored examples."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodbayes.classifier.choice import RecipeChoice
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.services import corrections, history, imports
from moodbayes.services.people import LOCAL_OPERATOR, Subject
from moodbayes.settings import load_settings
from moodbayes.storage import examples, lessons, segments, word_counts
from moodbayes.storage.errors import AlreadyAppliedError
from moodbayes.storage.schema import SHARED, ModelKey
from moodbayes.store import rebuilding
from moodbayes.store.store import Store

CHAT = -(1 << 51)
TEXTS = ["so good", "SO  good", "not good at all", "the train is at noon", "今天很开心", "太差了 👎", "a\0b", "?!"]
scopes, labelled = st.sampled_from([SHARED, CHAT]), st.tuples(st.sampled_from(TEXTS), st.sampled_from(SENTIMENTS))
steps = st.lists(
    st.tuples(st.just("correct"), scopes, labelled)
    | st.tuples(st.just("import"), scopes, st.lists(labelled, min_size=1, max_size=5))
    | st.tuples(st.just("undo"), scopes, st.integers(0, 20)),
    max_size=12,
)


def open_empty(url, recipe="tuned"):
    return Store(load_settings(db=url), RecipeChoice(recipe), starter=False)


def correct(store, scope, text, label, receipt=None):
    return corrections.correct(store, ModelKey(scope), LOCAL_OPERATOR, Subject(text, None), label, receipt)


def learn_all(store, scope, pairs):
    return imports.learn_all(store, ModelKey(scope), LOCAL_OPERATOR, *zip(*pairs, strict=True), "file.csv")


def undo_last(store, scope):
    history.undo_last(store, [scope], LOCAL_OPERATOR)


def counts(store, scope=CHAT):
    with store.read() as connection:
        loaded = store.models.load(connection, ModelKey(scope))
        words = store.models.vocabularies(connection, loaded).whole
    layers = loaded.model.layers
    return [each.merged() for each in (*layers.shared, *layers.chat)], words.occurrences.merged(), words.texts.merged()


def lesson_ids(store, scope):
    with store.database.read() as connection:
        return [lesson_id for lesson_id, _ in lessons.newest(connection, [scope])]


def stored(store, scope):
    with store.database.read() as connection:
        return [(example.text, example.label) for example in examples.of_scope(connection, ModelKey(scope))]


@pytest.mark.parametrize("recipe", ["tuned", "textbook", "bestwords"])
def test_any_sequence_leaves_counts_equal_to_a_recount_and_undoes_to_the_start(database_url, recipe):
    with open_empty(database_url, recipe) as store, open_empty(database_url) as other_process:
        start = counts(store)

        @settings(max_examples=20)
        @given(steps)
        def run(sequence):
            for action, scope, detail in sequence:
                if action == "correct":
                    correct(store, scope, *detail)
                    assert store.models.get(ModelKey(scope)).classify([detail[0]])[0].label == detail[1]
                elif action == "import":
                    learn_all(store, scope, detail)
                elif taught := lesson_ids(store, scope):
                    history.undo(store, [scope], LOCAL_OPERATOR, taught[detail % len(taught)])
            assert rebuilding.check(store.database) == []
            assert counts(other_process) == counts(store)
            for scope in (SHARED, CHAT):
                for _ in lesson_ids(store, scope):
                    undo_last(store, scope)
            assert counts(store) == start
            with store.database.read() as connection:
                assert segments.keys(connection) == word_counts.keys(connection) == set()

        run()


def test_undoing_a_relabel_restores_the_earlier_counts_on_the_starter(db):
    with Store(load_settings(db=db)) as store:
        start = counts(store)
        correct(store, CHAT, "the deploy is cooked", "negative")
        once = counts(store)
        assert once != start
        assert correct(store, CHAT, "The deploy is COOKED", "negative").lesson_id is None
        assert counts(store) == once
        correct(store, CHAT, "the deploy is cooked", "positive")
        assert stored(store, CHAT) == [("the deploy is cooked", "positive")]
        undo_last(store, CHAT)
        assert counts(store) == once
        undo_last(store, CHAT)
        assert counts(store) == start


def test_an_update_delivered_again_changes_nothing_even_after_a_relabel(database_url):
    with open_empty(database_url) as store:
        correct(store, CHAT, "fine", "positive", receipt=1)
        correct(store, CHAT, "fine", "negative", receipt=2)
        with pytest.raises(AlreadyAppliedError):
            correct(store, CHAT, "fine", "positive", receipt=1)
        assert stored(store, CHAT) == [("fine", "negative")]


def test_an_import_reports_what_it_relabelled_and_skipped(database_url):
    with open_empty(database_url) as store:
        learn_all(store, SHARED, [("known", "positive"), ("changed", "positive")])
        rows = [
            ("known", "positive"),
            ("changed", "negative"),
            ("torn", "positive"),
            ("torn", "neutral"),
            (" ", "neutral"),
        ]
        done = learn_all(store, SHARED, rows)
        assert (done.learned, done.relabelled, done.skipped, done.contradicted) == (2, 1, 3, 1)
        assert sorted(stored(store, SHARED)) == [("changed", "negative"), ("known", "positive"), ("torn", "neutral")]


def test_a_correction_made_during_an_import_is_accounted_for(database_url):
    with open_empty(database_url) as store:

        def meanwhile(_done):
            correct(store, CHAT, "so good", "negative")

        imports.learn_all(
            store, ModelKey(CHAT), LOCAL_OPERATOR, ["so good"], ["positive"], "file.csv", progress=meanwhile
        )
        assert stored(store, CHAT) == [("so good", "positive")]
        assert rebuilding.check(store.database) == []


def test_concurrent_writers_keep_counts_exact(database_url):
    open_empty(database_url).close()

    def teach(label):
        with open_empty(database_url) as store:
            for number in range(25):
                correct(store, CHAT, f"text number {number % 10}", label)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(teach, SENTIMENTS))  # Reading the results raises what a thread raised.
    with open_empty(database_url) as store:
        assert len(stored(store, CHAT)) == 10
        assert rebuilding.check(store.database) == []


def test_verdicts_go_on_while_a_new_shared_model_is_read_in(tmp_path, monkeypatch):
    with open_empty(tmp_path / "new.db") as store:
        correct(store, CHAT, "mine", "neutral")
        store.models.get(ModelKey(CHAT))
        correct(store, CHAT, "mine", "negative")
        learn_all(store, SHARED, [("theirs", "positive")])
        reading, may_finish, read = threading.Event(), threading.Event(), segments.read

        def slowly(connection, key):
            if key.scope == SHARED:
                reading.set()
                may_finish.wait(30)
            return read(connection, key)

        def taught():
            return [
                verdict.taught and verdict.label
                for verdict in store.models.get(ModelKey(CHAT)).classify(["mine", "theirs"])
            ]

        monkeypatch.setattr(segments, "read", slowly)
        with ThreadPoolExecutor(1) as pool:
            first = pool.submit(taught)
            assert reading.wait(30)
            assert taught() == ["negative", False]
            may_finish.set()
            assert first.result() == ["negative", "positive"]
        assert taught() == ["negative", "positive"]


def test_a_scope_keeps_few_segments_however_many_corrections(tmp_path):
    with open_empty(tmp_path / "new.db") as store:
        for number in range(150):
            correct(store, CHAT, f"w{number}a w{number}b", SENTIMENTS[number % 3])
        assert len(store.models.get(ModelKey(CHAT)).layers.chat.segments) <= 4


def test_changing_recipe_and_back_loses_no_example(database_url):
    rows = [("好", "positive"), ("好", "positive"), ("好", "negative"), ("差", "negative"), ("\u3000", "negative")]
    with open_empty(database_url, "textbook") as store:
        learn_all(store, SHARED, rows)
        correct(store, CHAT, "还行", "neutral")
        before = counts(store)
        rebuilding.rebuild(store.database, RecipeChoice("tuned"), False)
        assert stored(store, SHARED) == rows[2:]
        assert rebuilding.check(store.database) == []
        rebuilding.rebuild(store.database, RecipeChoice("textbook"), False)
        assert stored(store, SHARED) == rows
        assert counts(store) == before
