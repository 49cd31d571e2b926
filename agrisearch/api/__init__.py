"""The read-only JSON API, and the saved copies of pages."""

import logging
from functools import partial

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from agrisearch.api import saved
from agrisearch.api.endpoints import ENDPOINTS, NO_VECTORS, Endpoint, NotFoundError
from agrisearch.api.openapi import description
from agrisearch.api.parameters import SavedParameters, parse
from agrisearch.errors import AgrisearchError, InputError, ModelError
from agrisearch.serving import shared_workspace

_log = logging.getLogger("agrisearch")

_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache"}
_UNAVAILABLE = AgrisearchError(
    "The search engine cannot answer now. Try again shortly; the operator can see why in the server's log.",
    "搜索引擎暂时无法响应，请稍后重试。管理员可在服务日志中查看原因。",
)


def _for_visitors(error: Exception) -> tuple[AgrisearchError, int]:
    """What to say, and the status. A fault of the server's may name its files, so it goes to the log."""
    if isinstance(error, InputError):
        return error, 404 if isinstance(error, NotFoundError) else 400
    if isinstance(error, ModelError):
        return NO_VECTORS, 503
    expected = isinstance(error, AgrisearchError | OSError)
    _log.warning("%s", error, exc_info=not expected)
    return _UNAVAILABLE, 503 if expected else 500


def _failure(error: Exception) -> Response:
    shown, status = _for_visitors(error)
    return JSONResponse({"error": shown.en, "error_zh": shown.zh}, status, _HEADERS)


# Starlette runs plain functions in its thread pool, so none of these holds up the event loop.


def _answer(endpoint: Endpoint, request: Request) -> Response:
    try:
        asked = parse(endpoint.parameters, request.scope["query_string"])
        return JSONResponse(endpoint.answer(shared_workspace(), asked), headers=_HEADERS)
    except Exception as error:
        return _failure(error)


def _saved_copy(request: Request) -> Response:
    try:
        return saved.copy(shared_workspace(), parse(SavedParameters, request.scope["query_string"]))
    except Exception as error:
        return saved.failure(*_for_visitors(error))


def _unknown(_: Request) -> Response:
    return _failure(
        NotFoundError(
            "There is no such endpoint. /api/openapi.json lists them.", "没有这个接口，见 /api/openapi.json。"
        )
    )


ROUTES = [
    *(Route(endpoint.path, partial(_answer, endpoint), methods=["GET"]) for endpoint in ENDPOINTS),
    Route("/api/openapi.json", lambda _: JSONResponse(description(), headers=_HEADERS)),
    Route("/api/{rest:path}", _unknown),
    Route("/saved", _saved_copy),
]
