"""The collection's subtopics, and teaching the topic filter."""

import streamlit as st

from agrisearch.classify.topics import Training
from agrisearch.document import Status
from agrisearch.ui.console import jobs
from agrisearch.ui.console.documents import inspection_link
from agrisearch.ui.console.widgets import attempt, done, heading
from agrisearch.ui.language import t
from agrisearch.ui.rendering import say, show
from agrisearch.workspace import Workspace

_REVIEWED_AT_ONCE = 10


def clusters(workspace: Workspace) -> None:
    heading(
        t("Subtopics", "主题分组"),
        t(
            "Documents are grouped by content. Visitors can filter by these groups.",
            "文档按内容自动分组，访客可以按这些主题筛选。",
        ),
    )
    if workspace.topics.has_classes:
        say(
            "info",
            t(
                "These come from trained labels, which outrank clusters.",
                "当前的主题来自训练标注，优先于自动分组。",
            ),
        )
    else:
        with st.form("cluster", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            usual = workspace.settings().topics.clusters
            count = st.number_input(t("Most groups", "最多分几组"), 1, 100, usual, width=160)
            if st.form_submit_button(t("Group afresh", "重新分组")):
                with attempt():
                    workspace.settings.change({"topics.clusters": count})
                    jobs.start("cluster", lambda job: workspace.topics.cluster(job.progress))
        jobs.watch("cluster", lambda found: t(f"Groups made: {len(found)}.", f"已分成 {len(found)} 组。"))
    if subtopics := workspace.topics.subtopics():
        show("console/subtopics", subtopics=subtopics)
    else:
        say(
            "info",
            t("There are no groups yet. They need more documents.", "还没有分组，需要先收录更多文档。"),
        )


def _trained(training: Training) -> str:
    return t(
        f"Later crawls use your labels: {training.agriculture} farming, {training.other} other.",
        f"已用 {training.agriculture} 条农业标注和 {training.other} 条非农业标注训练，之后的抓取会采用。",
    )


def review(workspace: Workspace) -> None:
    heading(
        t("Borderline pages", "待审网页"),
        t(
            "The filter was least sure of these. Your verdicts apply at once. Retrain to teach it.",
            "筛选器对这些网页最没把握。您的判断立即生效；重新训练后，筛选器会照着学。",
        ),
    )
    if st.button(t("Retrain the filter", "重新训练"), type="primary"):
        with attempt():
            jobs.start("train", lambda job: workspace.topics.train(progress=job.progress))
    jobs.watch("train", _trained)
    pages = workspace.topics.borderline(_REVIEWED_AT_ONCE)
    if not pages:
        say("info", t("No crawled page awaits a verdict.", "没有需要审核的网页。"))
    for stored in pages:
        with st.container(border=True, key=f"page-{stored.id}"):
            show(
                "console/borderline",
                stored=stored,
                url=inspection_link(stored),
                kept=stored.status == Status.KEPT,
            )
            with st.container(horizontal=True), attempt():
                for farming, name in (
                    (True, t("About farming", "与农业有关")),
                    (False, t("Off-topic", "无关")),
                ):
                    if st.button(name, key=f"label-{stored.id}-{farming}"):
                        workspace.topics.label(stored.id, farming)
                        done(t("Your verdict is recorded.", "已记下您的判断。"))
