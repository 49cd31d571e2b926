"""Serving a workspace, and the demo."""

from typing import TYPE_CHECKING, Annotated

import typer

from agrisearch.cli.invocation import Invocation, command
from agrisearch.errors import localise

if TYPE_CHECKING:
    import socket

app = typer.Typer()


def _serve(invocation: Invocation, listener: "socket.socket") -> None:
    from agrisearch import server
    from agrisearch.upkeep.secret import FILE_NAME

    def announce(url: str) -> None:
        secret = invocation.workspace.folder / FILE_NAME
        invocation.emit({"url": url}, localise(f"Open {url} in a browser.", f"请在浏览器中打开 {url}"))
        invocation.tell(
            localise(
                f"The console's secret is in {secret}. Ctrl-C stops the server.",
                f"管理台口令在 {secret}。按 Ctrl-C 停止服务。",
            )
        )

    server.serve(invocation.workspace, listener, announce)


@command(app)
def serve(
    invocation: Invocation,
    host: Annotated[
        str | None, typer.Option(metavar="H", help="The address to listen on. Default: this machine only.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="Default: 8501. 0 takes a free one.")
    ] = None,
) -> None:
    """Serve the search page, the console and the JSON API."""
    from agrisearch.server import listen

    settings = invocation.workspace.settings().serve
    _serve(invocation, listen(host or settings.host, settings.port if port is None else port))
