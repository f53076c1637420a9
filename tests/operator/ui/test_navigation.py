"""The top bar."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.manifests import task

pytestmark = pytest.mark.slow


def test_tables_are_one_click_from_any_page_and_another_namespace_two_more(api, admin, signed_in):
    other = admin.new_namespace()
    for it in (api, other):
        it.create(task(trigger={"disabled": True}))
    user = api.holding("headrace-viewer")
    (binding,) = (
        it
        for it in api.list("rolebindings")
        if re.fullmatch(r"headrace-viewer-\w{4}", it["metadata"]["name"])
    )
    other.create(
        {"kind": "RoleBinding", "metadata": {"name": "guest"}}
        | {it: binding[it] for it in ("roleRef", "subjects")}
    )
    page = signed_in(user).visit("tasks/job")
    tables = page.get_by_role("navigation", name="Sections").get_by_role("link", name="Tables")
    expect(tables).to_have_attribute("href", f"#/{api.namespace}/tables")
    tables.click()
    expect(page).to_have_title("Tables · Headrace")
    page.get_by_label(f"Namespace: {api.namespace}").press("Enter")
    assert_accessible(page)
    page.get_by_role("link", name=other.namespace).click()
    expect(page).to_have_url(re.compile(f"#/{other.namespace}/tables$"))
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Overview")
    expect(tables).to_have_attribute("href", f"#/{other.namespace}/tables")
    other.delete("laketasks", "job")
