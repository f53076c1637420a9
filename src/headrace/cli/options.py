"""Defines the options and errors that commands share."""

import functools
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


class BadInput(click.ClickException):
    exit_code = 2


def _remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
    if value:
        context.meta[f"headrace.{option.name}"] = value


def chosen(name: str) -> str | None:
    """Return the value of a cluster option, which may be given before or after the command."""
    return click.get_current_context().meta.get(f"headrace.{name}")


def cluster_options(command: F) -> F:
    for names, help_ in (
        (("--kubeconfig",), "The kubeconfig file. Default: $KUBECONFIG."),
        (("--context",), "The kubeconfig context."),
        (("-n", "--namespace"), "The namespace. Default: the context's."),
    ):
        command = click.option(*names, help=help_, expose_value=False, callback=_remember)(command)
    return command


def output_option(default: str | None = None) -> Callable[[F], F]:
    return click.option(
        "-o", "--output", type=click.Choice(["json", "yaml"]), default=default, help="The format."
    )


def wait_options(command: F) -> F:
    help_ = "Print the logs until the run ends, and exit with 1 unless it succeeded."
    quiet = click.option("--no-logs", "logs", flag_value=False, default=True, help="With --wait: no logs.")
    return click.option("--wait", is_flag=True, help=help_)(quiet(command))


def selection_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that select actions. The command gets them as `config`, an `invocationConfig`."""
    some: dict[str, Any] = {"multiple": True, "metavar": "SELECTOR"}

    @click.option("-s", "--select", **some, help="Only these actions: NAME, +NAME, NAME+ or tag:TAG.")
    @click.option("--exclude", **some, help="Leave these actions out.")
    @click.option("--full-refresh", is_flag=True, help="Rebuild incremental tables.")
    @click.option("--schema-suffix", metavar="SUFFIX", help="Write to schemas of your own, such as gold_try.")
    @functools.wraps(command)
    def run(
        select: tuple[str, ...],
        exclude: tuple[str, ...],
        full_refresh: bool,
        schema_suffix: str | None,
        **rest: Any,
    ) -> None:
        if "" in (schema_suffix, *(it.strip() for it in select)):  # as from a variable that is not set
            raise BadInput("--select and --schema-suffix may not be empty")
        config: dict[str, Any] = {
            "select": list(select),
            "exclude": list(exclude),
            "schemaSuffix": schema_suffix,
        }
        config |= {"fullyRefreshIncrementalTablesEnabled": full_refresh}
        command(config={key: it for key, it in config.items() if it}, **rest)

    return run


local_option = click.option("--local", is_flag=True, help="Use the lake in .headrace/, with no cluster.")


def connected(command: Callable[..., Coroutine[Any, Any, None]]) -> Callable[..., None]:
    """Wrap an async command so that its first argument is a client for the chosen cluster and namespace."""

    @cluster_options
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        import asyncio

        from headrace.kube.client import ApiError, connect

        async def call() -> None:
            async with connect(chosen("kubeconfig"), chosen("context")) as client:
                client.namespace = chosen("namespace") or client.namespace
                await command(client, **arguments)

        try:
            asyncio.run(call())
        except ApiError as error:
            if error.code == 404 and str(error) == "404 page not found":
                raise click.ClickException("Headrace is not installed here; see `headrace doctor`") from None
            bad_input = error.code in (400, 422) or error.reason == "NoConfiguration"
            raise (BadInput if bad_input else click.ClickException)(str(error)) from None

    return run
