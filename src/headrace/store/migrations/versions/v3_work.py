"""Attempts on workers, and the short ids of their counters."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.create_table(
        "work",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("uid", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("active", sa.Boolean, nullable=False),
        sa.Column("has_counters", sa.Boolean, nullable=False),
        sa.Column("saved", sa.Double, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("work_by_name", "work", ["uid", "name"], unique=True)
    op.create_index("work_by_activity", "work", ["active", "saved"])
    op.create_table(
        "work_configurations",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("content", sa.Text, nullable=False),
    )
    op.create_table(
        "counter_names",
        sa.Column("uid", sa.Text, primary_key=True),
        sa.Column("short_id", sa.BigInteger, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
    )
