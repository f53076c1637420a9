"""A table's buttons on Iceberg, through `headrace ui`, with real pods and their logs."""

import json
import re

import pytest
from playwright.sync_api import expect

from headrace.dev import services
from tests.support.browser import chromium, new_context, ui_link, watched_page
from tests.support.manifests import invocation, table
from tests.support.waiting import dig


@pytest.mark.slow
def test_a_failed_checks_rows_show_and_a_version_is_restored_and_previewed(api, lake):
    api.create(services.iceberg_secret(api.namespace))
    name = f"{api.namespace.replace('-', '_')}.levels"

    def write(run, value, state="SUCCEEDED"):
        sql = {"type": "TABLE", "query": f"SELECT {value}::BIGINT AS n", "checks": {"conditions": ["n > 0"]}}
        api.create(invocation(table(name, sql=sql), name=run, connection="headrace-iceberg"))
        status = api.ended(run, 120)
        assert status["state"] == state, status
        return dig(status, "actions.0.tables.wrote.0.version")

    good = write("good", 9007199254740993)
    write("later", 2)
    write("bad", "(-7)", "FAILED")
    with chromium() as browser, ui_link(api) as link, watched_page(new_context(browser)) as page:
        page.goto(link)
        root = f"{page.url}#/{api.namespace}"
        page.goto(f"{root}/invocations/bad")
        expect(page.locator(".rows").get_by_role("cell")).to_have_text(["-7"])
        page.goto(f"{root}/tables/{name}")
        page.get_by_role("button", name=f"Restore version {good}").click()
        expect(page.get_by_role("dialog")).to_contain_text("That undoes 1 later version")
        page.get_by_role("dialog").get_by_role("button", name="Restore", exact=True).click()
        expect(page.get_by_text("Restored", exact=True)).to_be_visible(timeout=120_000)
        page.get_by_role("button", name="Preview rows").click()
        page.get_by_role("button", name="Run the query").click()
        preview = page.locator("section.card", has=page.get_by_role("heading", name=re.compile("^Preview$")))
        expect(preview.get_by_role("cell")).to_have_text(["9007199254740993"], timeout=120_000)
    rows = api.headrace("sql", f"FROM {name}", "--connection=headrace-iceberg", "-ojson").stdout
    assert json.loads(rows) == [{"n": 9007199254740993}]
