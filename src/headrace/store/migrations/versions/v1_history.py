"""Runs, their actions, graphs and logs."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("uid", sa.Text, primary_key=True),
        sa.Column("namespace", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("task", sa.Text),
        sa.Column("created", sa.Text, nullable=False),
        sa.Column("finished", sa.Boolean, nullable=False),
        sa.Column("graph_digest", sa.Text),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("saved", sa.Double, nullable=False),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("object", sa.LargeBinary, nullable=False),
    )
    op.create_index("runs_by_name", "runs", ["namespace", "name", "created"])
    op.create_index("runs_by_time", "runs", ["namespace", "created", "uid"])
    op.create_index("runs_by_task", "runs", ["namespace", "task", "created", "uid"])
    op.create_index("runs_by_age", "runs", ["saved"])
    op.create_table(
        "units",
        sa.Column("uid", sa.Text, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("item", sa.Integer, primary_key=True),
        sa.Column("status", sa.Text, nullable=False),
    )
    op.create_table(
        "graphs",
        sa.Column("namespace", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("saved", sa.Double, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "logs",
        sa.Column("namespace", sa.Text, primary_key=True),
        sa.Column("job", sa.Text, primary_key=True),
        sa.Column("uid", sa.Text, nullable=False),
        sa.Column("saved", sa.Double, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_index("logs_by_age", "logs", ["saved"])
