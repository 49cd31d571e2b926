"""The [model] table."""

from pydantic import Field

from agrisearch.settings.section import Section


class ModelSettings(Section):
    names: tuple[str, ...] = Field(
        default=("BAAI/bge-small-zh-v1.5", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
        description="Hub names or folders of embedding models. The first that loads is used. Empty: none.",
    )
    mirror: str = Field(default="", description="The address of a mirror of the Hugging Face hub.")
