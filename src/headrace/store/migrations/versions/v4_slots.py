"""The slot that a run was for."""

import json

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.add_column("runs", sa.Column("slot", sa.Text))
    connection = op.get_bind()
    found = connection.execute(sa.text("SELECT uid, summary FROM runs WHERE summary LIKE '%TASK_CONFIG%'"))
    causes = ((uid, json.loads(summary)["spec"].get("cause", {})) for uid, summary in found)
    if rows := [{"uid": uid, "slot": it["time"]} for uid, it in causes if it.get("trigger") == "TASK_CONFIG"]:
        connection.execute(sa.text("UPDATE runs SET slot = :slot WHERE uid = :uid"), rows)
    op.create_index("runs_by_slot", "runs", ["namespace", "task", "slot"])
