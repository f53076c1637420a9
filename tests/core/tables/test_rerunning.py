"""What `retry --from` refuses to do twice."""

import pytest

from headrace.api.problems import Invalid, parse
from headrace.api.progress import ActionStatus
from headrace.api.workflow import Workflow
from headrace.core.graphs.graph import build_graph
from headrace.core.invocations.rerunning import run_again
from tests.support.manifests import table


def again(type_, query, how, reads=()):
    actions = [table("first"), table("s.t", "first", sql={"type": type_, "query": query}), table("apart")]
    graph = build_graph(parse(Workflow, {"actions": actions}))
    used = {"wrote": [{"name": "s.t", "how": how, "added": 2}], "read": [{"name": it} for it in reads]}
    kept = {"state": "SUCCEEDED", "resumedFrom": "old"}
    statuses = [
        parse(ActionStatus, {"target": it["target"], **kept, "tables": used if "sql" in it else None})
        for it in actions
    ]
    return run_again(graph, statuses, ["first"]), [it.state for it in statuses]


@pytest.mark.parametrize(
    "action",
    [
        ("TABLE", "SELECT 1", "REPLACE"),
        ("INCREMENTAL", "FROM s.new ANTI JOIN s.t USING (id)", "APPEND", ["s.t"]),
        ("OPERATIONS", "DELETE FROM s.t; INSERT INTO s.t SELECT 1", "UNKNOWN"),
    ],
)
def test_the_action_and_its_dependents_write_anew(action):
    assert again(*action) == ({0, 1}, ["PENDING", "PENDING", "SUCCEEDED"])


@pytest.mark.parametrize(
    "action", [("INCREMENTAL", "SELECT 1", "APPEND"), ("OPERATIONS", "INSERT INTO s.t SELECT 1", "UNKNOWN")]
)
def test_an_append_is_refused(action):
    with pytest.raises(Invalid, match="a second time"):
        again(*action)
