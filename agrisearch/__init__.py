"""An ontology-guided search engine for Chinese agriculture."""

from typing import TYPE_CHECKING, Any

from agrisearch.errors import AgrisearchError

if TYPE_CHECKING:
    from agrisearch.workspace import Workspace

__all__ = ["AgrisearchError", "Workspace"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `agrisearch --help` imports no back end.
    if name == "Workspace":
        from importlib import import_module

        return import_module("agrisearch.workspace").Workspace
    raise AttributeError(name)
