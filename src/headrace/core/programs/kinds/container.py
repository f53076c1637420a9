"""Runs a container, whose command is started either by the kubelet or by the runner."""

import re
from collections.abc import Iterator, Mapping

from headrace.api.actions import Container
from headrace.api.problems import Problem, quote
from headrace.core.programs import placeholders
from headrace.core.programs.kinds.base import Kind, Surroundings
from headrace.core.programs.resolve import Resolution
from headrace.core.programs.secret_use import secret_names
from headrace.core.schedules import arguments
from headrace.pod.plan import Plan


class ContainerKind(Kind[Container]):
    def fill_plan(self, plan: Plan, resolution: Resolution) -> None:
        command, args = self.own_command(resolution.invocation.spec.args)
        plan.argv = [*command, *args]
        has_packages = bool(resolution.infrastructure.container_image.python_packages)
        plan.wraps = has_packages or self.body.large_output or self.body.measure_usage

    def needs_runner(self, resolution: Resolution) -> bool:
        """Return whether there is a command whose output, usage or Secrets the runner has to handle."""
        body = self.body
        return bool(body.command) and (
            resolution.output_needed
            or body.large_output
            or body.measure_usage
            or _has_own_secrets(resolution)
        )

    def own_command(self, args: Mapping[str, str]) -> tuple[list[str], list[str]]:
        return self.body.command or [], [*self.body.args, *arguments.positional(args)]

    def runs_on_workers(self, resolution: Resolution) -> bool:
        return bool(self.body.command) and resolution.in_runner_image

    def check(self, path: str, around: Surroundings) -> Iterator[Problem]:
        body, software = self.body, self.body.infrastructure_spec.container_image
        yield from placeholders.in_command(path, body, around.args, around.pods)
        if body.image and software.image and body.image != software.image:
            yield Problem(
                f"{path}.image", "differs from infrastructureSpec.containerImage.image; set only one"
            )
        if body.command and not re.fullmatch(r"\S+|\.?/.+", first := body.command[0]):
            remedy = "give each word as an item of its own, or start with sh and -c"
            yield Problem(f"{path}.command[0]", f"{quote(first)} is not a program's name; {remedy}")
        if software.python_packages and not body.command:
            yield Problem(f"{path}.command", "is required with pythonPackages, which are installed before it")
        if body.large_output and not body.command:
            yield Problem(f"{path}.command", "is required with largeOutput, since the runner starts it")
        if body.measure_usage and not body.command:
            yield Problem(f"{path}.command", "is required with measureUsage, since the runner starts it")
        for file in self.files():
            if file.source.scheme == "local":
                yield Problem(f"{path}.{file.field}", "is already in the image; use its path in the command")


def _has_own_secrets(resolution: Resolution) -> bool:
    """Return whether the pod's template names Secrets. Only the runner can read and so mask their values."""
    template = resolution.pod.to_json()
    return bool(secret_names(template, template.get("volumes", [])))
