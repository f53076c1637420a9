"""The ledger of files, the sources that have been listed, and the outbox."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "ledger",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("namespace", sa.Text, nullable=False),
        sa.Column("pipeline", sa.Text, nullable=False),
        sa.Column("file_id", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("uri", sa.Text, nullable=False),
        sa.Column("modified", sa.Double, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("sighting", sa.Text),
        sa.Column("input_file", sa.Text),
        sa.Column("invocation", sa.Text),
    )
    op.create_index("ledger_by_file", "ledger", ["namespace", "pipeline", "file_id", "version"], unique=True)
    op.create_index("ledger_by_state", "ledger", ["namespace", "pipeline", "state", "id"])
    op.create_table(
        "listed_sources",
        sa.Column("pipeline_uid", sa.Text, primary_key=True),
        sa.Column("uri", sa.Text, primary_key=True),
        sa.Column("since", sa.Double, nullable=False),
    )
    op.create_table(
        "outbox",
        sa.Column("uid", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("namespace", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("due", sa.Double),
    )
    op.create_index("outbox_by_due", "outbox", ["due"])
