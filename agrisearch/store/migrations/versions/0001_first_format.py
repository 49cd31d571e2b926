"""The first format."""

import secrets

from alembic import op

from agrisearch.store.tables import metadata

revision = "0001"
down_revision = None


def upgrade() -> None:
    metadata.create_all(op.get_bind())
    op.bulk_insert(metadata.tables["state"], [{"name": "identity", "value": "s" + secrets.token_hex(6)}])
