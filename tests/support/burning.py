"""Programs that use known amounts of memory and processor time."""

MIB = 2**20


def burn(mebibytes, seconds):
    """Return code that holds so much for a moment, and has then computed for so long in all."""
    return (
        "import time\n"
        f"until = time.process_time() + {seconds}\n"
        f"held = b'x' * {mebibytes} * 2**20\n"
        "del held\n"
        "while time.process_time() < until: pass\n"
    )


def burning_script(mebibytes, seconds):
    return f"def main(input, context):\n    exec({burn(mebibytes, seconds)!r})\n"


def assert_used(usage, mebibytes, seconds, *, start_seconds=0.5):
    """Python itself needs some memory, and some time to start."""
    assert mebibytes <= usage["peakMemoryBytes"] / MIB < mebibytes + 64, usage
    assert seconds <= usage["cpuSeconds"] < seconds + start_seconds, usage
    assert usage["wallSeconds"] >= seconds, usage
