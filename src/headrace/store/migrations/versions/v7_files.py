"""Adds the count of commits, an index of slots, and each file version's writer, failure and deletion."""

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
    op.create_index("slots_by_state", "slots", ["namespace", "state", "task", "slot"])
    op.add_column("ledger", sa.Column("writer", sa.Text))
    op.add_column("ledger", sa.Column("failure", sa.Text))
    op.execute("UPDATE ledger SET failure = invocation WHERE state = 'failed'")
    op.add_column("ledger", sa.Column("deleted", sa.Boolean))
    written = sa.text("writer IS NOT NULL")
    op.create_index(
        "ledger_by_writer", "ledger", ["namespace", "writer"], sqlite_where=written, postgresql_where=written
    )
