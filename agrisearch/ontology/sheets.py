"""A sheet of terms, sources or pesticide statuses, as Turtle."""

import datetime
import re
from collections.abc import Mapping
from pathlib import Path

from agrisearch.errors import InputError
from agrisearch.files.sheets import Columns, find_table
from agrisearch.ontology import statements
from agrisearch.ontology.compiling import STATUS_WORDS
from agrisearch.ontology.concept import NAMESPACE, Upper
from agrisearch.ontology.facts import Fact
from agrisearch.ontology.lookup import mentioned
from agrisearch.ontology.model import Ontology
from agrisearch.ontology.names import name_key
from agrisearch.text.folding import fold

ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")

_NAME = ("名称", "中文名", "中文名称", "标准名", "术语", "概念", "label", "term", "concept", "chinese", "zh")
_OTHER_NAMES = ("别名", "俗名", "俗称", "同义词", "商品名", "其他名称", "synonyms", "aliases", "altLabel")
_TERMS: Columns = {
    "name": (*_NAME, "prefLabel", "农药", "农药名称", "通用名", "pesticide"),
    "other_names": (*_OTHER_NAMES, "names", "synonym", "alias"),
    "english": ("英文", "英文名", "英文名称", "en"),
    "scientific": ("学名", "拉丁名", "拉丁学名", "latin", "scientific name"),
    "broader": ("上位", "上位词", "上位概念", "类别", "分类", "父类", "parent", "category"),
    "hosts": ("寄主", "危害作物", "host", "affects"),
    "status": ("状态", "法律状态", "管理状态", "legal status"),
    "forbidden_on": ("禁用范围", "禁止使用范围", "限用范围"),
    "source": ("依据", "来源", "公告"),
    "date": ("日期", "依据日期"),
}
_SOURCES: Columns = {
    "url": ("网址", "地址", "链接", "address"),
    "name": (*_NAME, "网站", "网站名称", "title", "subject"),
    "covers": ("涵盖", "主题", "topic", "topics"),
    "region": ("地区", "省份", "province"),
}
# A comma between digits belongs to a name such as 2,4-滴.
_SEPARATOR = re.compile(r"[、;；|\n]|(?<![0-9])[,，]|[,，](?![0-9])")
_DATE = re.compile(r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?(?:[ T][\d:]+)?$")
_PESTICIDE = NAMESPACE + "农药"

Row = Mapping[str, str]


def _items(cell: str) -> list[str]:
    return [statements.tidy_name(item) for item in _SEPARATOR.split(cell) if name_key(item)]


def _date(text: str) -> datetime.date | None:
    if not text:
        return None
    try:
        year, month, day = map(int, found.groups() if (found := _DATE.match(text)) else ())
        return datetime.date(year, month, day)
    except ValueError:
        raise InputError(
            f"“{text}” is not a date. Write it as 2025-06-30.",
            f"“{text}”不是日期。请写成 2025-06-30 的形式。",
        ) from None


class Sheet:
    """A row that cannot be used refuses the whole sheet. What is merely left out is in `remarks`."""

    def __init__(self, path: Path, ontology: Ontology) -> None:
        self.turtle: list[str] = []
        self.remarks: list[InputError] = []
        self._ontology = ontology
        self._owners: dict[str, str] = {}
        self._path, self._number = path, 0
        terms, sources = find_table(path, _TERMS, ["name"]), find_table(path, _SOURCES, ["url"])
        if terms and terms[0][1].keys() & {"other_names", "english", "scientific", "hosts", "forbidden_on"}:
            sources = None  # The addresses are the terms' references.
        rows = sources or terms
        if not rows:
            raise InputError(
                f"{path.name} has no rows under a header with the column name or url. Add that header.",
                f"{path.name} 中没有带“名称”或“网址”表头的数据。请添加表头。",
            )
        self.rows = len(rows)
        # Every term is declared first, so that a row may refer to one below it.
        for step in [self._add_source] if sources else [self._declare, self._describe]:
            for self._number, row in rows:
                try:
                    step(row)
                except InputError as error:
                    raise self._at_row(error.en, error.zh) from error

    def _at_row(self, en: str, zh: str) -> InputError:
        name = self._path.name
        return InputError(f"{name}, row {self._number}: {en}", f"{name} 第 {self._number} 行：{zh}")

    def _remark(self, en: str, zh: str) -> None:
        self.remarks.append(self._at_row(en, zh))

    def _owner(self, name: str) -> str | None:
        key = name_key(name)
        owners = (it.iri for it in self._ontology.named(name) if key in map(name_key, it.names))
        return self._owners.get(key) or next(owners, None)

    def _references(self, cell: str) -> list[str]:
        found = {name: self._owner(name) for name in _items(cell)}
        for name in (name for name, iri in found.items() if not iri):
            self._remark(
                f"no concept is named {name}, so it was left out.", f"没有名为{name}的概念，已略过。"
            )
        return list(filter(None, found.values()))

    def _add_source(self, row: Row) -> None:
        label = row.get("name", "")
        implied = (senses[0] for senses in mentioned(self._ontology, label))
        covers = self._references(row.get("covers", "")) or implied
        self.turtle.append(statements.source(row["url"], label, covers, row.get("region", "")))

    def _declare(self, row: Row) -> None:
        name = statements.tidy_name(row["name"])
        if not self._owner(name):
            self._owners[name_key(name)] = statements.new_iri(name)
            self.turtle.append(statements.concept(name, ()))

    def _describe(self, row: Row) -> None:
        iri = self._owner(statements.tidy_name(row["name"])) or ""
        is_new = iri not in self._ontology.concepts
        predicates = {
            "english": statements.LABEL if is_new else statements.OTHER_NAME,
            "scientific": NAMESPACE + Fact.SCIENTIFIC,
            "other_names": statements.OTHER_NAME,
        }
        for column, predicate in predicates.items():
            for name in _items(row.get(column, "")):
                self._add_name(iri, predicate, name)
        parents = self._references(row.get("broader", ""))
        default = _PESTICIDE if row.get("status") else Upper.AGRICULTURE
        if is_new and not parents and default in self._ontology.concepts:
            parents = [default]
        self.turtle += [statements.subclass(iri, parent) for parent in parents]
        self.turtle += [statements.affects(iri, host) for host in self._references(row.get("hosts", ""))]
        if row.get("status"):
            self._add_status(iri, row)

    def _add_name(self, iri: str, predicate: str, name: str) -> None:
        owner = self._owner(name)
        if owner is None and name_key(name) not in self._ontology.senses:
            self._owners[name_key(name)] = iri
            self.turtle.append(statements.named(iri, predicate, name))
        elif owner != iri:
            self._remark(
                f"{name} names another concept, so it was left out.", f"{name}已是其他概念的名称，已略过。"
            )

    def _add_status(self, iri: str, row: Row) -> None:
        word = STATUS_WORDS.get(fold(row["status"]))
        if not word:
            raise InputError(
                f"“{row['status']}” is not a status. Write banned or restricted.",
                f"“{row['status']}”不是有效的状态。请填写“禁用”或“限用”。",
            )
        known = self._ontology.concepts.get(iri)
        if word != "banned" and known and known.legal and known.legal.status == "banned":
            self._remark(f"{known.label} is banned, and stays so.", f"{known.label}已被禁用，仍按禁用处理。")
            return
        source, date = row.get("source", ""), row.get("date", "")
        if not date and (found := _DATE.search(source)):
            source, date = source[: found.start()].rstrip(" ,，"), found[0]
        self.turtle.append(statements.status(iri, word, row.get("forbidden_on", ""), source, _date(date)))
