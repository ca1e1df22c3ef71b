"""`moodbayes report`, and the page that it writes."""

import json
from pathlib import Path

from lxml import html

from tests.samples import START, dated_csv, steady, table, with_outage

HOSTILE = '<script>alert(1)</script><img src="x"> </bdi>'


def test_the_json_has_what_scripts_rely_on_and_nothing_is_stored(cli, tmp_path):
    rows = with_outage(steady())
    (tmp_path / "log.csv").write_bytes(dated_csv(rows))
    found = json.loads(cli("report", "log.csv", "--json", "--themes", 5, "--since", "9 March 2026").stdout)
    labels = [json.loads(line)["label"] for line in cli("classify", "--file", "log.csv", "--json").stdout.splitlines()]
    assert found["messages"] == len(labels) == len(rows)
    assert found["shares"]["negative"] == labels.count("negative") / len(rows)
    assert len(found["themes"]) == 5 and {"name", "words", "shares", "rows"} <= found["themes"][0].keys()
    assert {rows[at][1] for at in found["rising"][0]["rows"]} == {"outage"}
    assert found["change"]["since"] == "2026-03-09T00:00:00"
    assert not any(b"never came, so" in path.read_bytes() for path in tmp_path.rglob("moodbayes*") if path.is_file())


def test_the_page_is_offline_and_keeps_text_as_text(cli, tmp_path):
    # In every row, so that it is quoted whichever rows are chosen.
    rows = [(when, "<i>Shop", f"{text}. {HOSTILE}") for when, _, text in steady()] + [(START, '"><hr>', "awful")]
    (tmp_path / "log.csv").write_bytes(table(["date", "topic", "text"], rows))
    assert "抱怨最多" in cli("report", "log.csv", "--out", "r.html", "--language", "zh").stdout
    page = html.parse(tmp_path / "r.html").getroot()
    assert page.get("lang") == "zh-Hans" and not page.xpath("//script | //img | //hr | //*[@src or @href]")
    assert all(text in page.text_content() for text in (HOSTILE, "<i>Shop", '"><hr>', "情绪走势"))


def test_doubt_and_bad_targets_get_one_line(cli, tmp_path):
    (tmp_path / "log.csv").write_bytes(table(["Date", "text"], [("03/04/2026", "good"), ("05/06/2026", "bad")]))
    assert "--date-order: dmy / mdy" in cli("report", "log.csv", status=1).stderr
    found = json.loads(cli("report", "log.csv", "--date-order", "dmy", "--json").stdout)
    assert found["timeline"][0]["start"].startswith("2026-03-30")
    assert "must end in .html" in cli("report", "log.csv", "--out", "log.csv", status=2).stderr
    assert "No such file" in cli("report", "-", "--out", "gone/r.html", stdin="good\nbad\n", status=1).stderr


def test_the_example_export_with_a_message_on_each_line(cli):
    found = json.loads(cli("report", Path(__file__).parents[1] / "docs/examples/result.json", "--json").stdout)
    assert any("coffee" in theme["words"] for theme in found["themes"]) and found["unanswered"]
