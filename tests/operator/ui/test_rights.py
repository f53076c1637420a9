"""The page offers only what its caller may do."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.manifests import action, invocation

pytestmark = pytest.mark.slow

LOG = 'Ada 7\nTraceback (most recent call last):\n  File "a.py", line 1\nValueError: bad rows\nBo 8'


@pytest.fixture
def runs(api, kubelet):
    api.create(invocation(action("a"), name="failed"))
    kubelet.end(kubelet.pod_of("a"), 1, message=LOG)
    api.ended("failed")
    api.create(invocation(action("b"), name="going"))


def offered(visitor):
    """Return the controls on a failed run and on one under way, and whether a log can be read."""
    found = set()
    for name in ("going", "failed"):
        with visitor.page.expect_response(f"**/rights/{name}"):
            page = visitor.visit(f"invocations/{name}", tab="log")
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
        expect(page.locator(".tab .empty:not(.loading), .tab .log, .tab .notice")).to_be_visible()
        found |= set(page.locator(".heading button, .action > header button").all_inner_texts())
    return found | (set() if page.get_by_text("For those who may read logs").count() else {"logs"})


EVERYTHING = {"Cancel", "Retry", "Run again from here", "logs"}


@pytest.mark.usefixtures("runs")
def test_on_the_server_the_controls_follow_the_token(api, signed_in):
    assert offered(signed_in(api.holding("headrace-viewer"))) == set()
    assert offered(signed_in(api.holding("headrace-runner"))) == {"Cancel", "logs"}
    assert offered(signed_in(api.holding("headrace-editor"))) == EVERYTHING
    (editor,) = [it for it in api.names("serviceaccounts") if it.startswith("headrace-editor-")]
    assert offered(signed_in(api.with_token(api.token(editor, audiences=["headrace.dev/server"])))) == {
        "logs"
    }


@pytest.mark.usefixtures("runs")
@pytest.mark.parametrize(
    ("role", "controls"), [("viewer", set()), ("runner", {"Cancel", "logs"}), ("editor", EVERYTHING)]
)
def test_through_the_command_the_controls_follow_the_kubeconfig(
    api, through_command, tmp_path, role, controls
):
    api.kubectl("create", "rolebinding", "ada", f"--clusterrole=headrace-{role}", "--user=ada")
    assert offered(through_command(api.with_certificate("ada", tmp_path))) == controls


@pytest.mark.usefixtures("runs")
def test_without_the_right_to_read_logs_a_failure_shows_only_its_own_line(api, signed_in):
    page = signed_in(api.holding("headrace-viewer")).visit("invocations/failed")
    expect(page.locator(".tabs [aria-current=true]")).to_have_text("Attempts")
    expect(page.locator(".action .notice")).to_have_text("ValueError: bad rows (exit code 1)")
    assert not [it for it in ("Ada", "Bo 8") if it in page.content()]
    assert_accessible(page)
