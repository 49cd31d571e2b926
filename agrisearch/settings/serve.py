"""The [serve] table."""

from pydantic import Field

from agrisearch.settings.section import Section


class ServeSettings(Section):
    host: str = Field(
        default="127.0.0.1", description="The address to listen on. 0.0.0.0 shares it with the network."
    )
    port: int = Field(default=8501, ge=0, le=65535, description="The port to listen on. 0: any free one.")
    certificate: str = Field(
        default="", description="A PEM certificate file, to serve HTTPS. Empty: plain HTTP."
    )
    key: str = Field(
        default="", description="The certificate's private key, if it is in a PEM file of its own."
    )
