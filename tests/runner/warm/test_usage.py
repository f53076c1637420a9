"""An attempt on a warm application reports its own program, and says that Spark is not in the figures."""

import pytest

from tests.support.burning import MIB
from tests.support.warm_spark import warm_spark


@pytest.mark.slow
def test_the_figures_are_the_clients_alone(tmp_path_factory):
    with warm_spark(tmp_path_factory.mktemp("w"), workers=1) as warm:
        code = "held = b'x' * 300 * 2**20\nspark.range(9).count()\n"
        usage = warm.python(code).succeeded().report.usage
    assert usage["measure"] == "CLIENT"
    assert 300 <= usage["peakMemoryBytes"] / MIB < 600
