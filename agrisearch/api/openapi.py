"""The API's OpenAPI description, made from the endpoints themselves."""

from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from agrisearch import __version__
from agrisearch.api.answers import Error
from agrisearch.api.endpoints import ENDPOINTS, Endpoint

_REFERENCE = "#/components/schemas/{model}"


def _response(meaning: str, shape: type[BaseModel]) -> dict[str, Any]:
    schema = {"$ref": _REFERENCE.format(model=shape.__name__)}
    return {"description": meaning, "content": {"application/json": {"schema": schema}}}


def _operation(endpoint: Endpoint, parameters: dict[str, Any]) -> dict[str, Any]:
    return {
        "operationId": endpoint.answer.__name__,
        "summary": endpoint.answer.__doc__,
        "parameters": [
            {
                "name": name,
                "in": "query",
                "required": name in parameters.get("required", ()),
                "description": schema.pop("description"),
                "schema": schema,
            }
            for name, schema in parameters["properties"].items()
        ],
        "responses": {
            "200": _response("The answer.", endpoint.shape),
            "default": _response(
                "400: a bad parameter. 404: nothing has that id or name. 503: try later.", Error
            ),
        },
    }


@cache
def description() -> dict[str, Any]:
    models: list[type[BaseModel]] = [Error]
    for endpoint in ENDPOINTS:
        models += endpoint.parameters, endpoint.shape
    _, whole = models_json_schema([(model, "validation") for model in models], ref_template=_REFERENCE)
    schemas = whole["$defs"]
    return {
        "openapi": "3.1.0",
        "info": {"title": "agrisearch", "version": __version__},
        "paths": {
            endpoint.path: {"get": _operation(endpoint, schemas.pop(endpoint.parameters.__name__))}
            for endpoint in ENDPOINTS
        },
        "components": {"schemas": schemas},
    }
