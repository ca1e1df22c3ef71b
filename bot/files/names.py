"""The usual names of columns, and the header row that holds them."""

import re
import unicodedata
from typing import NamedTuple

from moodbayes.files.options import ReadOptions
from moodbayes.files.table import Record, filled

TEXT_NAMES = frozenset(
    """text texts review reviews comment comments content message messages sentence sentences phrase tweet tweets
    body post feedback reviewtext reviewbody reviewcontent commenttext messagetext tweettext sentimenttext fulltext
    contents tweetcontent commentcontent commentbody messagecontent messagebody customerreview customerfeedback
    customercomment userreview ratecontent
    用户评价 用戶評價 用户评论 买家评价 顾客评价 客户评价 评价详情 评论文本 反馈内容 消息内容 初评
    文本 文字 正文 评论 評論 内容 內容 评论内容 評論內容 评价内容 評價內容 文本内容 文本內容 微博内容
    句子 留言 消息 訊息 评语 評語 短评 短評""".split()  # noqa: SIM905
)
LABEL_NAMES = frozenset(
    """label labels sentiment polarity sentimentlabel
    情感 标签 標籤 標簽 情绪 情緒 情感标签 情感標籤 情感倾向 情感傾向 极性 極性 情感极性 情感極性 标注 標註""".split()  # noqa: SIM905
)
STAR_NAMES = frozenset({"star", "stars", "starrating", "overall", "星级", "星級", "星数", "星數"})
# These often stand beside a real label column, so they count only when there is none.
LESSER_LABEL_NAMES = STAR_NAMES | {"rating", "score", "class", "target", "verdict", "评分", "評分", "打分", "判断"}
DATE_NAMES = frozenset({"date", "日期"})
LESSER_DATE_NAMES = frozenset(
    """datetime time timestamp at created createdat createdon createtime creationtime createdutc posted postedat sent
    sentat publishedat reviewdate reviewtime unixreviewtime commentdate commenttime tweetcreated
    时间 時間 评论时间 評論時間 评价时间 評價時間 评论日期 评价日期 发布时间 發布時間 发送时间 创建时间""".split()  # noqa: SIM905
)
TAG_NAMES = frozenset({"tag", "tags", "category", "intent", "reason", "subject", "分类", "分類", "类别", "類別"})
TOPIC_NAMES = frozenset({"topic", "话题", "話題"})


class Header(NamedTuple):
    position: int  # Among the rows that were searched.
    known: int  # How many of the two wanted columns it names.


def plain(name: str) -> str:
    """A column's name without case, spacing, punctuation or a remark in brackets.

    >>> plain(" Review_Text "), plain("评分（1-5）")
    ('reviewtext', '评分')
    """
    folded = unicodedata.normalize("NFKC", name[:200]).casefold()
    return re.sub(r"(?<=.)\(.*\)|[\s_\-:*\"'\ufeff#]", "", folded)


def is_lesser_text_name(name: str) -> bool:
    """Such as "Guest review", which counts only when no column has one of `TEXT_NAMES`."""
    return bool(re.search(r"(?:text|comments?|review|feedback|评论|評論|评价|評價|内容|內容|留言|反馈)$", plain(name)))


def find_header(head: list[Record], options: ReadOptions) -> Header | None:
    """The row that best names the columns. One usual word among the texts, such as "comment", is not enough."""
    text_names = TEXT_NAMES | _flagged(options.text_column)
    label_names = LABEL_NAMES | LESSER_LABEL_NAMES | _flagged(options.label_column)
    label_names |= TAG_NAMES if options.tags else set()
    found: list[tuple[int, bool, int]] = []
    widest_above = 0
    for position, (number, cells) in enumerate(head):
        names, width = {plain(cell) for cell in cells}, filled(cells)
        known = min(width, bool(names & text_names) + bool(names & label_names))
        below_title = widest_above == 1 and position <= 2 and number > head[position - 1][0] + 1
        if known == 2 or (known and (width > widest_above or below_title)):
            found.append((known, width > 1, -position))
        widest_above = max(widest_above, width)
    if not found:
        return None
    known, _, position = max(found)
    return Header(-position, known)


def _flagged(column: str | None) -> set[str]:
    return {plain(column)} - {""} if column and not column.strip().isdecimal() else set()
