"""Grading results, and what visitors have asked."""

import streamlit as st

from agrisearch.store import query_log
from agrisearch.ui.console.widgets import Cell, attempt, done, example, heading, table
from agrisearch.ui.language import t
from agrisearch.ui.links import link
from agrisearch.ui.rendering import say, show
from agrisearch.workspace import Workspace

_GRADED_AT_ONCE = 10
_GRADES = {
    0: ("Irrelevant", "不相关"),
    1: ("Partly", "有点相关"),
    2: ("Relevant", "相关"),
    3: ("Perfect", "正是所需"),
}


def grade(workspace: Workspace) -> None:
    heading(
        t("Grade results", "给结果评分"),
        t(
            "Each grade is saved at once. Evaluation measures the search against them.",
            "评分即时保存。评测时以这些评分为标准答案。",
        ),
    )
    query = st.text_input(
        t("Query", "搜索词"), st.query_params.get("q", ""), placeholder=example("稻瘟病")
    ).strip()
    if not query:
        _graded_queries(workspace)
        return
    hits = workspace.search(query, k=_GRADED_AT_ONCE, fold_reprints=False).hits
    if not hits:
        say("info", t("It finds nothing.", "没有搜到结果。"))
    grades, names = workspace.quality.grades(query), {value: t(*name) for value, name in _GRADES.items()}
    for hit in hits:
        with st.container(border=True), attempt():
            show("console/graded", hit=hit)
            # The stored grade is in the key, so that a stale tab never overwrites a newer one.
            stored = grades.get(hit.id)
            given = st.segmented_control(
                t("Grade", "评分"),
                names,
                default=stored,
                format_func=names.__getitem__,
                key=f"grade {query} {hit.id} {stored}",
                label_visibility="collapsed",
            )
            if given != stored:
                workspace.quality.grade(query, hit.id, given)
                st.rerun()


def _graded_queries(workspace: Workspace) -> None:
    judged = workspace.quality.judged().queries
    table(
        [t("Graded queries", "已评分的搜索词"), t("Grades", "评分数")],
        ((Cell(one.text, link("console", tab="grade", q=one.text)), len(one.grades)) for one in judged),
    )


def queries(workspace: Workspace) -> None:
    heading(
        t("Query log", "搜索记录"),
        t(
            "It holds the queries of the last year, and nothing about who asked.",
            "只保存近一年的搜索词，不记录访客的地址或身份。",
        ),
    )

    def save() -> None:
        with attempt():
            workspace.settings.change({"search.log_queries": st.session_state["log_queries"]})

    # Saved only on a click, so that an open page never undoes a change made elsewhere.
    st.session_state["log_queries"] = workspace.settings().search.log_queries
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"), attempt():
        st.toggle(t("Keep the log", "记录搜索词"), key="log_queries", on_change=save)
        with st.popover(t("Clear the log", "清空记录")):
            if st.button(t("Clear it for good", "确认清空"), type="primary"):
                with workspace.store.write() as connection:
                    query_log.clear(connection)
                done(t("The log is empty.", "已清空。"))
    titles = t("Most asked", "最常搜索"), t("Found nothing", "没有结果")
    for column, title, failed in zip(st.columns(2, gap="medium"), titles, (False, True), strict=True):
        with workspace.store.read() as connection:
            asked = query_log.most_asked(connection, failed=failed)
        with column:
            rows = ((Cell(text, link("console", tab="grade", q=text)), count) for text, count in asked)
            table([title, t("Times", "次数")], rows, t(f"{title}: none yet.", f"{title}：暂无记录。"))
