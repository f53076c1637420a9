"""Moving about in a run's graph."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.manifests import invocation, table

pytestmark = pytest.mark.slow


def test_a_long_graph_is_walked_as_boxes_and_pointed_at_as_a_map(api, visitor):
    api.create(invocation(table("s.t0"), *(table(f"s.t{it}", f"s.t{it - 1}") for it in range(1, 61))))
    page = visitor.visit("invocations/run", action="s.t30")
    graph = page.get_by_role("listbox")
    chosen = graph.get_by_role("option", selected=True)
    expect(page.get_by_text("The nearest 24 of 61 actions")).to_contain_text("out of view")
    graph.get_by_role("option", name="s.t31: Pending").click()
    expect(chosen).to_have_accessible_name("s.t31: Pending")
    graph.press("ArrowRight")
    expect(chosen).to_have_accessible_name("s.t32: Pending")

    page.get_by_role("link", name="Whole").click()
    expect(page.get_by_text("Point at a box for its name")).to_be_visible()
    graph.hover()
    expect(page.locator(".zoom")).to_contain_text("s.t30: Pending")
    graph.click()
    expect(page).to_have_url(re.compile(r"action=s\.t30"))
    expect(chosen).to_contain_text("t30")
