"""Running the command beside a test, into a file or on a terminal."""

import contextlib
import os
import pty
import subprocess
import termios
import threading

from tests.support.api import HEADRACE
from tests.support.waiting import eventually


class Command:
    def __init__(self, api, *arguments, terminal=False):
        self.out = self.err = ""
        (out, writer), (err, error_writer) = pty.openpty() if terminal else os.pipe(), os.pipe()
        if terminal:
            termios.tcsetwinsize(writer, (30, 120))
        env = os.environ | {"TERM": "xterm", "PYTHONUTF8": "1", "COLUMNS": "120", "LINES": "30"}
        argv = [HEADRACE, *api.flags, "-n", api.namespace, *arguments]
        self.process = subprocess.Popen(argv, stdout=writer, stderr=error_writer, env=env)
        os.close(writer)
        os.close(error_writer)
        self._readers = [threading.Thread(target=self._read, args=it) for it in (("out", out), ("err", err))]
        for reader in self._readers:
            reader.start()

    def _read(self, name, descriptor):
        # A terminal reports its end as an error.
        with os.fdopen(descriptor, encoding="utf-8", newline="") as file, contextlib.suppress(OSError):
            for line in file:
                setattr(self, name, getattr(self, name) + line)

    def prints(self, words, seconds=60):
        eventually(lambda: words in self.out + self.err, seconds, lambda: self.out[-3000:] + self.err)

    def exits(self, code, seconds=60):
        eventually(lambda: self.process.poll() is not None, seconds, lambda: self.out[-3000:] + self.err)
        for reader in self._readers:
            reader.join()
        assert self.process.returncode == code, self.out[-3000:] + self.err

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
