"""Chromium, and `headrace ui` for it to open."""

import functools
import shutil
import subprocess
import tarfile
from contextlib import contextmanager

from filelock import FileLock
from playwright.sync_api import expect, sync_playwright

from headrace.dev.layout import CACHE
from headrace.dev.tools import install_packages
from tests.support.api import HEADRACE

_AXE_VERSION = "4.10.3"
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


@functools.cache
def _axe_source():
    (folder := CACHE / "axe-core").mkdir(parents=True, exist_ok=True)
    archive = folder / f"axe-core-{_AXE_VERSION}.tgz"
    with FileLock(folder / "lock"):
        if not archive.exists():
            subprocess.run(["npm", "pack", "--silent", f"axe-core@{_AXE_VERSION}"], cwd=folder, check=True)
    with tarfile.open(archive) as package:
        return package.extractfile("package/axe.min.js").read().decode()


def _violations(page):
    """Return what axe-core finds against WCAG 2.1 AA. It cannot look into a notebook's frame."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_axe_source())
    options = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "iframes": False, "preload": False}
    found = page.evaluate("async (options) => (await axe.run(options)).violations", options)
    return [f"{it['id']}: {node['html']}: {node['failureSummary']}" for it in found for node in it["nodes"]]


# A control is hidden if it reaches past the side of a box that cannot be scrolled.
_CUT_OFF = """[...document.querySelectorAll("button, input, select, nav a")].filter((control) => {
  const own = control.getBoundingClientRect();
  for (let box = control.parentElement; box && own.width; box = box.parentElement) {
    const overflow = getComputedStyle(box).overflowX, frame = box.getBoundingClientRect();
    if (overflow !== "visible") {
      return overflow === "hidden" && (own.right > frame.right + 1 || own.left < frame.left - 1);
    }
  }
}).map((control) => control.outerHTML)"""


def assert_accessible(page):
    """Check the page as it stands in both themes, and that a phone's window shows all of its controls."""
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        found = _violations(page)
        assert not found, f"in the {scheme} theme:\n" + "\n".join(found[:10])
    size = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 740})
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    width = page.evaluate("document.documentElement.scrollWidth")
    cut_off = page.evaluate(_CUT_OFF)
    page.set_viewport_size(size)
    assert width <= 360, f"the page is {width} px wide in a window of 360"
    assert not cut_off, f"a window of 360 px hides {cut_off}"
