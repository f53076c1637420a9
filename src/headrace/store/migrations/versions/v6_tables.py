"""Adds the index of tables and their versions."""

import sqlalchemy as sa
from alembic import op

revision = "6"
down_revision = "5"


def _keys(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(it, sa.Text, primary_key=True) for it in ("namespace", *names)]


def upgrade() -> None:
    op.create_table("connections", *_keys("name"), sa.Column("lake", sa.Text, nullable=False))
    op.create_table(
        "lake_tables",
        *_keys("name", "lake"),
        sa.Column("doubted", sa.Double),
        sa.Column("state", sa.Text, nullable=False),
    )
    op.create_table(
        "versions",
        *_keys("name", "lake"),
        sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("run", sa.Text),
        sa.Column("saved", sa.Double, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
    )
    op.create_index("versions_by_id", "versions", ["namespace", "name", "lake", "version"])
    op.create_index("versions_by_run", "versions", ["namespace", "run"])
    op.create_table(
        "builds",
        *_keys("owner", "key"),
        sa.Column("has_freshness", sa.Boolean, nullable=False),
        sa.Column("saved", sa.Double, nullable=False),
        sa.Column("record", sa.Text, nullable=False),
    )
    op.create_table(
        "triggers",
        *_keys("task"),
        sa.Column("uid", sa.Text, nullable=False),
        sa.Column("sequence", sa.BigInteger, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
    )
