"""The bundled articles as a small linked site, served on loopback."""

import json
import socketserver
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from typing import Any

Article = dict[str, Any]

_NAME = "示例信息网"
_NOTICE = "本站为 agrisearch 演示站点，内容是模型撰写的示例文本，不是技术建议。Sample text, not advice."
_PER_LIST = 8
_STYLE = (
    "body{max-width:46rem;margin:auto;padding:1rem;font:16px/1.8 system-ui,sans-serif}"
    "a{color:#17663a}nav a{margin-right:1em}.sample{background:#fff4d6;padding:.3rem .7rem}"
)


def data(name: str) -> str:
    return files("agrisearch").joinpath("data", "demo", name).read_text(encoding="utf-8")


def articles() -> list[Article]:
    return [json.loads(line) for line in data("articles.jsonl").splitlines()]


def path_of(id: str) -> str:
    return f"/articles/{id}.html"


def _list_path(column: int, page: int = 0) -> str:
    return f"/column{column + 1}/{f'index_{page}.html' if page else ''}"


def _links(listed: Iterable[Article]) -> str:
    items = (
        f'<li><a href="{path_of(one["id"])}">{escape(one["title"])}</a> <span>{one["date"]}</span></li>'
        for one in listed
    )
    return f"<ul>{''.join(items)}</ul>"


def _article(article: Article, by_id: dict[str, Article]) -> str:
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in article["text"].splitlines())
    related = _links(by_id[id] for id in article["links"])
    return (
        f'<article><h1>{escape(article["title"])}</h1><div class="info">发布时间：{article["date"]}</div>'
        f'<div class="content">{paragraphs}</div></article><aside><h2>相关阅读</h2>{related}</aside>'
    )


def pages() -> dict[str, str]:
    """Each page's HTML by its path: a home page, each column's lists, and the articles."""
    by_id = {article["id"]: article for article in articles()}
    columns: dict[str, list[Article]] = {article["section"]: [] for article in by_id.values()}
    for article in sorted(by_id.values(), key=lambda article: article["date"], reverse=True):
        columns[article["section"]].append(article)
    menu = "".join(
        f'<a href="{_list_path(column)}">{escape(name)}</a>' for column, name in enumerate(columns)
    )

    def page(title: str, body: str) -> str:
        return (
            '<!doctype html><html lang="zh"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width,initial-scale=1">'
            f"<title>{escape(title)} - {_NAME}</title><style>{_STYLE}</style></head><body>"
            f'<header><p class="sample">{_NOTICE}</p><nav><a href="/">首页</a>{menu}</nav></header>'
            f"{body}<footer>{_NAME}</footer></body></html>"
        )

    home = "".join(f"<h2>{escape(name)}</h2>{_links(listed[:3])}" for name, listed in columns.items())
    site = {"/": page("首页", home)}
    for column, (name, listed) in enumerate(columns.items()):
        for number, start in enumerate(range(0, len(listed), _PER_LIST)):
            body = f"<h2>{escape(name)}</h2>{_links(listed[start : start + _PER_LIST])}"
            if start + _PER_LIST < len(listed):
                body += f'<a href="{_list_path(column, number + 1)}">下一页</a>'
            site[_list_path(column, number)] = page(name, body)
    return site | {path_of(id): page(one["title"], _article(one, by_id)) for id, one in by_id.items()}


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # There it would let two servers share a port.


@contextmanager
def served(port: int) -> Iterator[int]:
    """Serve the site on this port, or on a free one if it is taken. Yields the port."""
    site = pages()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in site:
                self.send_error(404)
                return
            body = site[self.path].encode("utf-8")
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            """Nothing is logged."""

    try:
        server = _Server(("127.0.0.1", port), Handler)
    except OSError:
        server = _Server(("127.0.0.1", 0), Handler)
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), name="demo site", daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
