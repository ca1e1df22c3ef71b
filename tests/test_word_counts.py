"""The word counts as SQL sees them, and models with labels of their own."""

import re
from pathlib import Path

import pytest

from moodbayes import Analyzer, MoodbayesError
from moodbayes.classifier.choice import RecipeChoice
from moodbayes.services import chats, corrections, evaluation, history, imports, models, mood, privacy, verdicts
from moodbayes.services.people import LOCAL_OPERATOR, Subject
from moodbayes.settings import load_settings
from moodbayes.storage.schema import SHARED, STARTER, ModelKey
from moodbayes.store import rebuilding
from moodbayes.store.store import Store
from tests.operations.harness import counts_are_exact, query, taught

CHAT, TEXTBOOK = -1001234567890, RecipeChoice("textbook")
TAGS = ModelKey(CHAT, "tags")


def words(url, scope):
    return sorted(query(url, f"SELECT word, label, count FROM word_counts WHERE scope = {scope}"))


def teach(store, key, text, label):
    corrections.correct(store, key, LOCAL_OPERATOR, Subject(text, None), label)


def label_of(store, key, text):
    return verdicts.classify(store, key, [text])[0].label


def test_lessons_change_rows_that_sql_can_read_and_leave_none_of_zero(database_url):
    with Analyzer(database_url) as analyzer:
        analyzer.learn("Slow parcel", "negative", chat=CHAT)
        analyzer.learn("slow 快递", "negative", chat=CHAT)
        analyzer.learn("slow parcel", "neutral", chat=CHAT)
        analyzer.train([("nice parcel", "positive")])
        relabelled = [
            ("parcel", "neutral", 1),
            ("slow", "negative", 1),
            ("slow", "neutral", 1),
            ("快递", "negative", 1),
        ]
        assert words(database_url, CHAT) == relabelled
        assert words(database_url, SHARED) == [("nice", "positive", 1), ("parcel", "positive", 1)]
        analyzer.undo(chat=CHAT)
        assert words(database_url, CHAT) == [
            ("parcel", "negative", 1),
            ("slow", "negative", 2),
            ("快递", "negative", 1),
        ]
        [best] = analyzer.features(1, chat=CHAT)
    in_starter = query(database_url, f"SELECT count FROM word_counts WHERE word = '{best.term}' ORDER BY label")
    assert best.counts == tuple(count for [count] in in_starter) and len(words(database_url, STARTER)) > 50_000
    assert query(database_url, "SELECT label FROM examples WHERE text = 'slow 快递'") == [("negative",)]


def test_a_classic_recipe_scores_with_the_table(cli, tmp_path):
    cli("init", "--recipe", "textbook")
    with Analyzer(db := tmp_path / "moodbayes.db") as analyzer:
        analyzer.train([("good good", "positive"), ("bad", "negative")])
        assert analyzer.classify("good").label == "positive"
    with Store(load_settings(db=db)) as store, store.write() as connection:
        assert query(db, "SELECT count, texts FROM word_counts WHERE word = 'good'") == [(2, 1)]
        connection.exec_driver_sql("UPDATE word_counts SET label = 'negative' WHERE word = 'good'")
    with Analyzer(db) as analyzer:
        assert analyzer.classify("good").label == "negative"


@pytest.mark.parametrize("recipe", ["tuned", "bestwords"])
def test_any_text_and_any_word_comes_back_whole(database_url, recipe):
    texts = [
        "a\0b",
        "half \ud83d",
        "\uffff0000 and \uffff",
        "x" * 9000 + " " + "𠀀" * 900,
        "'; DROP TABLE lessons; %s ?",
    ]
    with Store(
        load_settings(db=database_url), RecipeChoice(recipe, "both" if recipe != "tuned" else "words"), starter=False
    ) as store:
        imports.learn_all(store, ModelKey(CHAT), LOCAL_OPERATOR, texts, ["neutral"] * len(texts), "a\0.csv")
        assert history.page(store, CHAT, LOCAL_OPERATOR).entries[0].lesson.source == "a\0.csv"
    assert [text for text, _ in taught(database_url, CHAT)] == texts
    assert counts_are_exact(database_url)


def test_the_architecture_pages_queries_run(db):
    with Analyzer(db) as analyzer:
        analyzer.learn("the deploy is cooked", "negative", chat=42)
    [block] = re.findall(
        r"```sql\n(.*?)```", (Path(__file__).parents[1] / "docs/architecture.md").read_text(), re.DOTALL
    )
    results = [query(db, statement) for statement in block.split(";") if statement.strip()]
    assert len(results) == 3 and all(results)


def test_a_chat_holds_a_second_model_beside_its_sentiment(database_url):
    with Store(load_settings(db=database_url)) as store, Store(load_settings(db=database_url)) as other_process:
        models.define(store, TAGS, LOCAL_OPERATOR, ["bug", "billing"], TEXTBOOK)
        teach(store, TAGS, "the app crashes", "bug")
        teach(store, TAGS, "charged twice", "billing")
        teach(store, ModelKey(CHAT), "charged twice", "negative")
        assert label_of(other_process, TAGS, "it crashes") == "bug"

        assert models.define(store, TAGS, LOCAL_OPERATOR, ["配送", "bug"], TEXTBOOK) == ("bug", "billing", "配送")
        teach(store, TAGS, "快递太慢", "配送")
        assert [label_of(other_process, TAGS, text) for text in ("快递", "crashes")] == ["配送", "bug"]
        assert evaluation.ranking(other_process, TAGS, 1, "配送")[0].counts == (0, 0, 1)
        assert evaluation.stats(store, TAGS, LOCAL_OPERATOR).feedback.taught.per_class["配送"].support == 1
        mood.tally(store, CHAT, 0, 900, verdicts.classify(store, ModelKey(CHAT), ["charged twice"])[0], "billing")

        chats.migrate(store, CHAT, moved := CHAT - 1)
        assert query(database_url, "SELECT chat_id, model, label, count FROM tallies WHERE model = 'tags'") == [
            (moved, "tags", "billing", 1)
        ]
        rebuilding.rebuild(store.database, RecipeChoice(), True)
        history.undo_last(store, [moved], LOCAL_OPERATOR)
        both = [label_of(store, ModelKey(moved, name), "charged twice") for name in ("tags", "sentiment")]
        assert both == ["billing", "negative"] and rebuilding.check(store.database) == []
        with pytest.raises(MoodbayesError, match="no model named"):
            label_of(store, TAGS, "another chat has no tags")


@pytest.mark.parametrize("recipe", [TEXTBOOK, RecipeChoice("bestwords", "both")], ids=str)
@pytest.mark.parametrize("size", [2, 100])
def test_from_two_to_a_hundred_labels_are_learned_ranked_and_measured(db, recipe, size):
    labels, key = [f"topic {n}" for n in range(size)], ModelKey(SHARED, "topics")
    with Store(load_settings(db=db)) as store:
        models.define(store, key, LOCAL_OPERATOR, labels, recipe)
        imports.learn_all(store, key, LOCAL_OPERATOR, [f"about word{n}" for n in range(size)], labels, "topics.csv")
        report = evaluation.evaluate(store, key._replace(scope=CHAT), [f"word{n}" for n in range(size)], labels)
        assert (report.accuracy, list(report.per_class)) == (1, labels)
        assert f"word{size - 1}" in evaluation.ranking(store, key, 1, labels[-1])[0].term
        with pytest.raises(MoodbayesError, match="A label must be one of"):
            teach(store, key, "some text", "negative")
    assert counts_are_exact(db)


def test_forgetting_a_person_takes_their_private_models_too(db):
    with Store(load_settings(db=db)) as store:
        models.define(store, ModelKey(5, "tags"), LOCAL_OPERATOR, ["bug", "billing"], TEXTBOOK)
        teach(store, ModelKey(5, "tags"), "the app crashes", "bug")
        privacy.forget(store, 5)
    assert (words(db, 5), query(db, "SELECT name FROM model_definitions")) == ([], [("sentiment",)])


@pytest.mark.parametrize(
    ("key", "labels", "recipe", "cause"),
    [
        (TAGS, ["bug"], TEXTBOOK, "2 to 100"),
        (TAGS, map(str, range(101)), TEXTBOOK, "2 to 100"),
        (TAGS, ["bug", "a\0b"], TEXTBOOK, "printable"),
        (TAGS, ["bug", "unsure"], TEXTBOOK, "cannot be named"),
        (TAGS, ["bug", "billing"], RecipeChoice(), "sentiment alone"),
        (ModelKey(CHAT), ["bug", "billing"], TEXTBOOK, "already"),
        (ModelKey(SHARED), ["mixed"], RecipeChoice(), "already"),
    ],
)
def test_a_model_that_cannot_be_is_refused(db, key, labels, recipe, cause):
    with Store(load_settings(db=db)) as store, pytest.raises(MoodbayesError, match=cause):
        models.define(store, key, LOCAL_OPERATOR, labels, recipe)
