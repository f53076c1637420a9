"""Runs the real driver with no cluster, on a backend that keeps its attempts in memory."""

from dataclasses import dataclass
from datetime import timedelta

from headrace.api.progress import ActionStatus
from headrace.api.settings import RunSettings
from headrace.core.attempts.jobs import Ended, Live, Observation, Started
from headrace.core.invocations import status as rules
from headrace.core.invocations.execution import Unit
from headrace.driver.backend import Sighting
from headrace.driver.evaluator import Evaluator
from headrace.driver.run import Driver
from headrace.driver.surroundings import Surroundings

SETTINGS = RunSettings(runner_image="runner:1", spark_image="spark:1")
RUNNING = Live(running=True)


@dataclass
class Launched:
    unit: Unit
    started: Started
    seen: Live | Ended
    is_stopping: bool = False


class MemoryBackend:
    """`start(attempt, resolution)` returns an attempt's first state, or a Refusal. Tests set later states."""

    def __init__(self, clock, start):
        self.clock, self.start, self.attempts = clock, start, {}

    async def launch(self, attempt, resolution):
        assert attempt.name not in self.attempts, "the driver launched an attempt that it could see"
        if not isinstance(seen := self.start(attempt, resolution), Live | Ended):
            return seen
        self.attempts[attempt.name] = Launched(attempt.unit, Started(attempt.name, "uid", self.clock()), seen)
        return None

    async def observe(self, attempt, *, confirm):
        if not (found := self.attempts.get(attempt.name)):
            return Sighting(Observation(None, Live()))
        return Sighting(Observation(found.started, found.seen, grace=timedelta(seconds=30)))

    async def stop(self, attempt):
        self.attempts[attempt.name].is_stopping = True

    async def launched(self, *, confirm):
        return [it.unit for it in self.attempts.values()]

    def vanished(self, attempt):
        return None

    def live(self):
        return [it for it in self.attempts.values() if isinstance(it.seen, Live)]


class NoGuard:
    async def before_attempt(self, invocation, action, status):
        return None

    async def after_attempt(self, invocation, action, status, found):
        return found


class NoLakes:
    """For tests in which no action is skipped, and none is a probe."""

    async def record(self, ending):
        return True

    async def index_for(self, namespace, action):
        return {}


def fresh_statuses(graph):
    return [ActionStatus(target=node.action.target) for node in graph.nodes]


def driver_on(
    backend,
    invocation,
    execution,
    *,
    concurrency_pools=None,
    read_output=None,
    guard=None,
    outages=(Exception,),
):
    """By default any error reaches the test, where in production it would fail one action."""
    surroundings = Surroundings(
        backend.clock, Evaluator(), read_output, concurrency_pools, guard or NoGuard(), NoLakes(), outages
    )
    return Driver(backend, surroundings, invocation, execution, SETTINGS)


def _result_of(coroutine):
    """Nothing here waits, so the property tests are spared an event loop for each of their many steps."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return stop.value
    raise AssertionError("the driver waited for something, such as an expression that is not a literal")


def take_step(driver, invocation, execution, now, *, cancelled=False):
    """Take a step and bring the run's status up to date, as the operator does."""
    step = _result_of(driver.step(cancelled))
    rules.summarise(invocation, execution, step.stall, now)
    return step
