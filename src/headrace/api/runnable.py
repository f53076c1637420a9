"""The choice of program that a task and an action share."""

from headrace.api.actions import Container, Notebook, Program, Script, Spark
from headrace.api.base import Model
from headrace.api.pod import PodTemplate

PROGRAMS = ("spark", "notebook", "container", "script")


class Runnable(Model):
    spark: Spark | None = None
    """Run a Spark application."""
    notebook: Notebook | None = None
    """Run a notebook with papermill."""
    container: Container | None = None
    """Run a container."""
    script: Script | None = None
    """Call a Python function."""
    pod_template: PodTemplate = PodTemplate()
    """For every pod, on top of the defaults."""

    @property
    def kind(self) -> str:
        return next(kind for kind in PROGRAMS if getattr(self, kind))

    @property
    def program(self) -> Program:
        program: Program = getattr(self, self.kind)
        return program
