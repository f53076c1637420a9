"""Adds the count of commits, and to the ledger which run wrote a version and whether it has been deleted."""

import sqlalchemy as sa
from alembic import op

revision = "7"
down_revision = "6"


def upgrade() -> None:
    op.create_table(
        "progress",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("commits", sa.BigInteger, nullable=False),
        sa.Column("saved", sa.Double, nullable=False),
    )
    op.add_column("ledger", sa.Column("writer", sa.Text))
    op.add_column("ledger", sa.Column("deleted", sa.Boolean))
    written = sa.text("writer IS NOT NULL")
    op.create_index(
        "ledger_by_writer", "ledger", ["namespace", "writer"], sqlite_where=written, postgresql_where=written
    )
