"""What can go wrong. Each returns whether it has happened."""

import contextlib
import signal
import time

from tests.chaos.stage import LEASE_SECONDS
from tests.support.api import Refused
from tests.support.waiting import eventually

_WRITES = "POST|PUT|PATCH"


class Faults:
    def __init__(self, stage, random, load):
        self._stage, self._random, self._load = stage, random, load
        self.weights = {
            self.kill_between_writes: 10,
            self.pause_past_the_lease: 4,
            self.restart_api_server: 2,
            self.restart_store: 5,
            self.answer_409: 12,
            self.answer_429: 12,
            self.answer_5xx: 12,
            self.lose_replies: 18,
            self.stall_watches: 5,
            self.delete_pod: 10,
            self.delete_job: 10,
        }

    def _leader(self):
        return eventually(self._stage.leader, 90)

    def _intercept(self, methods, code, *, skip=0, times=None, then=lambda _: None, **options):
        leader = self._leader()
        proxy, path = self._stage.replicas[leader], f"/namespaces/{self._stage.api.namespace}/(?!events)"
        times = times or self._random.randint(1, 7)  # the client gives up at five
        fault = proxy.fail(methods, path, code, times, skip=skip, then=lambda: then(leader), **options)
        self._until(lambda: fault.hits)
        self._until(lambda: len(fault.hits) == times, 1)
        proxy.faults.remove(fault)
        return bool(fault.hits)

    @staticmethod
    def _until(probe, seconds=5):
        with contextlib.suppress(AssertionError):
            return eventually(probe, seconds)
        return None

    def kill_between_writes(self):
        options = {"skip": self._random.randrange(6), "times": 1, "after_passing_on": True}
        return self._intercept(_WRITES, 500, then=lambda leader: leader.process.kill(), **options)

    def pause_past_the_lease(self):
        eventually(lambda: all(it.is_ready() for it in self._stage.replicas), 90)
        process, since = (leader := self._leader()).process, time.monotonic()
        process.send_signal(signal.SIGSTOP)
        try:
            self._load.add()
            eventually(lambda: self._stage.leader() not in (None, leader), 90)
            eventually(lambda: time.monotonic() - since > LEASE_SECONDS + 1)
        finally:
            process.send_signal(signal.SIGCONT)
        return True

    def restart_api_server(self):
        self._stage.plane.restart_api_server()
        return True

    def restart_store(self):
        self._stage.postgres.restart()
        return True

    def answer_409(self):
        return self._intercept(_WRITES, 409, reason="Conflict")

    def answer_429(self):
        return self._intercept(".*", 429, retry_after=1)

    def answer_5xx(self):
        return self._intercept(".*", self._random.choice([500, 502, 503, 504]))

    def lose_replies(self):
        return self._intercept(f"{_WRITES}|DELETE", 504, after_passing_on=True)

    def stall_watches(self):
        self._stage.replicas[self._leader()].deaf_since = time.monotonic()
        return True

    def delete_pod(self):
        return self._delete(lambda pod: ("pods", pod["metadata"]["name"]))

    def delete_job(self):
        return self._delete(lambda pod: ("jobs", pod["metadata"]["labels"]["job-name"]))

    def _delete(self, choose):
        api = self._stage.api
        pods = self._until(
            lambda: api.list("pods", fieldSelector="status.phase!=Succeeded,status.phase!=Failed"), 2
        )
        try:
            return bool(pods and api.delete(*choose(pods[self._random.randrange(100) % len(pods)])))
        except Refused:
            return False
