"""The base of every table in agrisearch.toml."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A setting's name, default and help are declared once, as a `Field` with a description."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
