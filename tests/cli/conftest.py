import pytest
from click.testing import CliRunner

from headrace.cli.main import main


@pytest.fixture
def headrace():
    def run(*arguments, stdin=None, expect=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == expect, result.output
        return result

    return run
