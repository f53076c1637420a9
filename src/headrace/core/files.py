"""The files that an action names."""

from collections.abc import Iterator
from dataclasses import dataclass

from headrace.api.actions import InfrastructureSpec, Notebook, Program, Spark
from headrace.api.meta import ConfigMapAlias
from headrace.runners.plan import Role, Source

_PACKAGE_SCHEMES = ("s3://", "gs://", "https://", "configmap://", "local://")


@dataclass(frozen=True)
class File:
    field: str
    source: Source


def is_uri(package: str) -> bool:
    return package.startswith(_PACKAGE_SCHEMES)


def program_files(program: Program) -> Iterator[File]:
    if isinstance(program, Spark):
        for field, uri in (
            ("mainJarFileUri", program.main_jar_file_uri),
            ("pythonScriptFile", program.python_script_file),
            ("sqlScriptFile", program.sql_script_file),
        ):
            if uri:
                yield File(field, Source(uri, Role.MAIN))
    elif isinstance(program, Notebook):
        yield File("notebook", Source(program.notebook, Role.MAIN))
    yield from _listed("fileUris", program.file_uris, Role.FILE)
    yield from _listed("archiveUris", program.archive_uris, Role.ARCHIVE)


def software_files(infrastructure: InfrastructureSpec) -> Iterator[File]:
    software = infrastructure.container_image
    yield from _listed("containerImage.javaJars", software.java_jars, Role.JAR)
    packages = _listed("containerImage.pythonPackages", software.python_packages, Role.PACKAGE)
    yield from (file for file in packages if is_uri(file.source.uri))


def all_files(program: Program, infrastructure: InfrastructureSpec) -> list[File]:
    software = software_files(infrastructure)
    return [*program_files(program), *(File(f"infrastructureSpec.{it.field}", it.source) for it in software)]


def config_map_keys(files: list[File], aliases: list[ConfigMapAlias]) -> dict[str, dict[str, File]]:
    """ConfigMap name, then key: a file that needs it."""
    real_names = {alias.alias: alias.name for alias in aliases}
    needed: dict[str, dict[str, File]] = {}
    for file in files:
        if file.source.scheme == "configmap":
            name, key = file.source.location.split("/")
            needed.setdefault(real_names.get(name, name), {}).setdefault(key, file)
    return needed


def _listed(field: str, uris: list[str], role: Role) -> Iterator[File]:
    return (File(f"{field}[{index}]", Source(uri, role)) for index, uri in enumerate(uris))
