"""Chromium, and `headrace ui` for it to open."""

import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from headrace.dev.tools import install_packages
from tests.support.api import HEADRACE

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    install_packages({"chromium": "chromium"})
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS)
        yield browser
        browser.close()


def new_context(browser, **options):
    settings = {"viewport": {"width": 1440, "height": 900}, "locale": "en-GB", "timezone_id": "Asia/Tokyo"}
    return browser.new_context(**settings | options)


@contextmanager
def watched_page(context):
    """Its scripts must not fail, and it must reach nothing but its own server."""
    page, errors, hosts = context.new_page(), [], set()
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.on("response", lambda it: it.url.startswith("http") and hosts.add(it.url.split("/")[2]))
    try:
        yield page
    finally:
        page.close()
    assert not errors
    assert len(hosts) <= 1


@contextmanager
def ui_link(api, *arguments):
    """The link that `headrace ui` prints, while it runs."""
    argv = [HEADRACE, *api.flags, "-n", api.namespace, "ui", "--no-browser", *arguments]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            assert link, process.stderr.read()
            yield link
        finally:
            process.terminate()
    assert process.returncode == 0
