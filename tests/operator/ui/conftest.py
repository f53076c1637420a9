"""Chromium on the operator's own pages. With `site`, pods really run, as processes on a DuckLake."""

from contextlib import ExitStack
from urllib.parse import urlencode

import pytest

from tests.operator.tables.conftest import new_lake, site  # noqa: F401
from tests.support.browser import chromium, new_context, ui_link, watched_page


class Visitor:
    """One browser tab, which looks at a test's namespace."""

    def __init__(self, page, root, namespace):
        self.page, self.root, self._namespace = page, root, namespace

    def visit(self, path="", **query):
        """Open a path below the namespace, or the overview, and return the page."""
        query = query if path else query | {"namespace": self._namespace}
        self.page.goto(f"{self.root}#/{path and f'{self._namespace}/{path}'}?{urlencode(query)}")
        return self.page


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tabs(browser):
    """Gives a function that opens a page in a new browser profile. Its zone is Tokyo's by default."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            watched_page(stack.enter_context(new_context(browser, **options)))
        )


@pytest.fixture
def signed_in(api, operator, tabs):
    """Gives a function that opens the server's page with the token of a user, such as `api.holding(ROLE)`."""

    def sign_in(user, **options):
        page = tabs(**options)
        page.goto(root := f"{operator.url}/ui/")
        page.get_by_label("Token").fill(user.authorization.removeprefix("Bearer "))
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Sign out").wait_for()
        return Visitor(page, root, api.namespace)

    return sign_in


@pytest.fixture
def visitor(api, signed_in):
    """Someone with every right in the namespace, on the server's page."""
    return signed_in(api.holding("cluster-admin"))


@pytest.fixture
def through_command(api, tabs):
    """Gives a function that opens the link of `headrace ui`, as the administrator or as another user."""
    with ExitStack() as stack:

        def enter(user=api, **options):
            page = tabs(**options)
            page.goto(stack.enter_context(ui_link(user)))
            return Visitor(page, page.url, api.namespace)

        yield enter
