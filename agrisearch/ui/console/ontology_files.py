"""The ontology's files: whether they loaded, checking them, and taking them in and out."""

import io
import zipfile
from pathlib import PurePosixPath

import streamlit as st

from agrisearch.errors import AgrisearchError
from agrisearch.ontology import sheets
from agrisearch.ontology.checking import Finding
from agrisearch.ontology.folder import CATALOG, OWN_FILE
from agrisearch.ui.console import jobs
from agrisearch.ui.console.uploads import Upload, chosen, on_disk
from agrisearch.ui.console.widgets import attempt, figures, heading, problems
from agrisearch.ui.language import t
from agrisearch.ui.rendering import when
from agrisearch.workspace import Workspace


def files(workspace: Workspace) -> None:
    live = workspace.ontology
    ontology, names = live.current(), [file.name for file in workspace.curator.files()]
    names.sort(key=lambda name: (name != OWN_FILE, "/" in name, name))
    heading(
        t("State", "当前状态"),
        t(
            "A saved edit is in use within seconds. A broken file leaves the last good version in use.",
            "文件保存后几秒内生效；文件有错时，继续使用上一个正确的版本。",
        ),
    )
    figures(
        {
            t("Concepts", "概念"): len(ontology.concepts),
            t("Files", "文件"): len(names),
            t("Unreadable files", "有错的文件"): len(live.problems),
            t("Last loaded", "上次载入"): when(live.loaded_at),
        }
    )
    problems(live.warnings)
    if st.button(t("Check for clashing names and cycles", "检查重名、循环等问题")):
        with attempt():
            jobs.start("check", lambda job: _check(workspace, job))
    jobs.watch("check", _checked)
    first, second = st.columns(2, gap="medium")
    with first:
        _download(workspace, names)
    with second:
        _upload(workspace, names)


def _check(workspace: Workspace, job: jobs.Job) -> list[Finding]:
    findings = workspace.curator.check()
    job.remarks += (AgrisearchError(finding.en, finding.zh) for finding in findings)
    return findings


def _checked(findings: list[Finding]) -> str:
    errors = sum(finding.is_error for finding in findings)
    others = len(findings) - errors
    return t(f"Errors: {errors}. Warnings: {others}.", f"检查完毕：{errors} 个错误，{others} 个提醒。")


def _zipped(workspace: Workspace, names: list[str]) -> bytes:
    """With the catalogs, by which Protégé finds the imports."""
    folder, buffer = workspace.ontology.folder, io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in (*(folder / name for name in names), *folder.rglob(CATALOG)):
            archive.write(path, path.relative_to(folder.parent))
    return buffer.getvalue()


def _download(workspace: Workspace, names: list[str]) -> None:
    heading(
        t("Download", "下载"),
        t(
            f"To edit on another machine, unpack the whole and open {OWN_FILE} in Protégé.",
            f"要在别的电脑上编辑，请下载全部，解压后用 Protégé 打开 {OWN_FILE}。",
        ),
    )
    with st.container(border=True):
        name = st.selectbox(t("File", "文件"), names)
        with st.container(horizontal=True):
            st.download_button(
                t("Download all", "下载全部"),
                lambda: _zipped(workspace, names),
                "ontology.zip",
                "application/zip",
            )
            if name:
                st.download_button(
                    t("Download this file", "下载所选文件"),
                    lambda: workspace.curator.download(name),
                    PurePosixPath(name).name,
                    "application/octet-stream",
                )


def _take(
    workspace: Workspace, upload: Upload, as_vocabulary: bool, replaced: str | None, job: jobs.Job
) -> str:
    if upload.name.lower().endswith(sheets.ENDINGS) or (as_vocabulary and not replaced):
        with on_disk(upload, job.remarks) as path:
            imported = workspace.curator.import_file(path)
            job.remarks += imported.remarks
        return imported.file
    workspace.curator.upload(replaced or upload.name, upload.data)
    return replaced or upload.name


def _upload(workspace: Workspace, names: list[str]) -> None:
    heading(
        t("Upload", "上传"),
        t(
            "A file from Protégé, or a sheet of terms, sources or pesticide statuses.",
            "可以是 Protégé 保存的文件，也可以是名称、信息源或农药状态的表格。",
        ),
    )
    with st.form("ontology file", clear_on_submit=True):
        file = st.file_uploader(t("File", "文件"), label_visibility="collapsed")
        label = t(
            "It is an outside vocabulary: local names win over it",
            "这是外部词表（如 AGROVOC），重名时以本地为准",
        )
        as_vocabulary = st.checkbox(label)
        replaced = st.selectbox(
            t("The file that it replaces (a copy is kept)", "用它替换哪个文件（旧文件会留底）"),
            names,
            None,
            placeholder=t("The one of the same name, if any", "同名的文件；没有则新增"),
        )
        if st.form_submit_button(t("Upload", "上传"), type="primary"):
            with attempt():
                [upload] = chosen(file)
                jobs.start(
                    "ontology upload", lambda job: _take(workspace, upload, as_vocabulary, replaced, job)
                )
    jobs.watch("ontology upload", lambda name: t(f"{name} is in use.", f"{name} 已生效。"))
