"""What an action runs: Spark, a notebook or a container."""

from typing import Annotated

from pydantic import Field, StrictInt, StringConstraints

from headrace.api.base import Model, Rule, at_most_one, exactly_one
from headrace.api.pod import PodTemplate
from headrace.api.scalars import (
    FUNCTION,
    MAVEN,
    NETWORK,
    TAG,
    Flag,
    Image,
    Line,
    Name,
    ProcessText,
    StorageUri,
    TableName,
    Uri,
)
from headrace.runners.archives import SUFFIXES

_Network = Annotated[str, StringConstraints(pattern=NETWORK, max_length=317)]


class Batch(Model):
    rules = (
        Rule(
            "must be at least executorsCount",
            "!has(self.executorsCount) || !has(self.maxExecutorsCount)"
            " || self.maxExecutorsCount >= self.executorsCount",
            lambda batch: (batch.max_executors_count or 1000) >= (batch.executors_count or 2),
            field="maxExecutorsCount",
        ),
    )

    executors_count: Annotated[StrictInt, Field(ge=2, le=100)] | None = None
    """How many executors Spark starts with. Default: 2."""
    max_executors_count: Annotated[StrictInt, Field(ge=2, le=1000)] | None = None
    """Above `executorsCount`, Spark adds executors up to this many while tasks wait. Default: 1000."""


class ContainerImage(Model):
    image: Image | None = None
    """Default: the chart's spark image, or its runner image for `container`."""
    java_jars: list[Uri] = Field([], max_length=100)
    """Jars to add to the class path of the driver and executors."""
    python_packages: list[Line] = Field([], max_length=100)
    """What pip installs in every pod: URIs of wheels or source archives, or requirements
    such as `tabulate==0.9`."""
    packages: list[Annotated[str, StringConstraints(pattern=MAVEN, max_length=512)]] = Field(
        [], max_length=100
    )
    """Maven coordinates that Spark adds, with their dependencies, to the class path."""
    properties: dict[Line, ProcessText] = Field({}, max_length=256)
    """Spark properties, as `spark.NAME` or `spark:spark.NAME`. The prefixes `core:`, `hdfs:`, `hive:`,
    `mapred:` and `yarn:` set `spark.hadoop.NAME`."""


class VpcNetwork(Model):
    rules = (at_most_one("network", "subNetwork"),)

    network_tags: list[Annotated[str, StringConstraints(pattern=TAG, max_length=63)]] = Field(
        [], max_length=64
    )
    """Each becomes the label `net.headrace.dev/TAG: "true"` on every pod, for NetworkPolicies to select."""
    network: _Network | None = None
    """A Multus network to attach every pod to."""
    sub_network: _Network | None = None
    """The same as `network`."""


class InfrastructureSpec(Model):
    batch: Batch | None = None
    """The number of Spark executors."""
    container_image: ContainerImage = ContainerImage()
    """The image, and software to add to it."""
    vpc_network: VpcNetwork = VpcNetwork()
    """Network tags and attachments."""


class Program(Model):
    file_uris: list[Uri] = Field([], max_length=100)
    """Files to put in the working directory of every pod. `URI#NAME` renames one."""
    archive_uris: list[Uri] = Field(
        [],
        max_length=100,
        description=(
            f"Archives ({', '.join(SUFFIXES)}) to unpack into the working directory of every pod. "
            "`URI#NAME` unpacks into the folder NAME."
        ),
    )
    infrastructure_spec: InfrastructureSpec = InfrastructureSpec()
    """Executors, image, packages and network."""


class TableProgram(Program):
    """A program that can say which of a lake's tables it uses."""

    reads: list[TableName] = Field([], max_length=100)
    """Tables that it reads without Headrace seeing it, each as `schema.name`. It waits for their writers."""
    writes: list[TableName] = Field([], max_length=100)
    """Tables that it writes without Headrace seeing it. After each attempt, a probe finds their versions."""


class SparkProgram(TableProgram):
    driver: PodTemplate = PodTemplate()
    """For the driver's pod alone, on top of `podTemplate`."""
    executor: PodTemplate = PodTemplate()
    """For the executors' pods alone, on top of `podTemplate`."""
    warm: Flag = True
    """With `false`, it gets a Spark application of its own even under `keepWarm`."""


class Spark(SparkProgram):
    rules = (exactly_one("mainJarFileUri", "mainClass", "pythonScriptFile", "sqlScriptFile", "sqlScript"),)

    main_jar_file_uri: Uri | None = None
    """A jar whose manifest names the main class. Arguments arrive as `--key=value`."""
    main_class: Annotated[str, StringConstraints(min_length=1, max_length=512)] | None = None
    """A class in the image or in `javaJars`. Arguments arrive as `--key=value`."""
    python_script_file: Uri | None = None
    """A `.py` file. Arguments arrive as `--key=value`."""
    sql_script_file: Uri | None = None
    """A file of Spark SQL statements. Arguments are the variables `${key}`."""
    sql_script: Annotated[str, StringConstraints(min_length=1, max_length=500_000)] | None = None
    """Spark SQL statements. Arguments are the variables `${key}`."""
    connection: Name | None = None
    """The Secret of the Iceberg or Delta catalog of Spark's tables. Default: the workflow's, if any."""


class Notebook(SparkProgram):
    rules = (exactly_one("notebook", "contents"),)

    notebook: Uri | None = None
    """The `.ipynb` file to run. Arguments arrive as the variables `TASK_key`."""
    contents: Annotated[str, StringConstraints(min_length=1, max_length=500_000)] | None = None
    """The notebook itself, as the text of an `.ipynb` file."""
    output_uri: StorageUri | None = None
    """The folder for executed notebooks. Default: `--output_location` in `TASK_ARGS`, or else `notebooks/`
    under the namespace's `HEADRACE_OUTPUT_URI`."""
    connection: Name | None = None
    """The Secret of the lake, for `context` and for Spark. Default: the workflow's, if any."""


class Container(TableProgram):
    rules = (
        Rule(
            "set command, or an image that has its own",
            "has(self.command) || has(self.image) || has(self.infrastructureSpec)",
            lambda it: bool(it.command or it.image or "infrastructure_spec" in it.model_fields_set),
        ),
    )

    image: Image | None = None
    """Any image. Default: the chart's runner image, which has Python."""
    command: Annotated[list[ProcessText], Field(min_length=1, max_length=256)] | None = None
    """Replaces the image's entry point. No shell reads it."""
    args: list[ProcessText] = Field([], max_length=256)
    """Follow the command, and are followed by `TASK_ARGS`. Other arguments arrive as the
    variables `TASK_key`."""
    large_output: Flag = False
    """Send an output of over 3 KB by storage. The image needs Python 3.11, and `command` must be set."""
    measure_usage: Flag = False
    """Start `command` under the runner, which measures its memory and CPU. The image needs Python 3.9."""
    connection: Name | None = None
    """The Secret of the lake of `reads` and `writes`. Its pod does not get it. Default: the workflow's."""


class Script(TableProgram):
    uri: Uri
    """A `.py` file, or an archive of modules. pip installs an archive's `requirements.txt`."""
    function: Annotated[str, StringConstraints(pattern=FUNCTION, max_length=512)] | None = None
    """The `MODULE.FUNCTION` to call with `(input, context)`. Default: `main` in the file, or `main.main`
    in an archive."""
    image: Image | None = None
    """An image with Python 3.11. Default: the chart's runner image."""
    requirements: list[Line] = Field([], max_length=100)
    """What pip installs first, as in `pythonPackages`."""
    connection: Name | None = None
    """The Secret of the lake, for `context.sql` and `write_table`. Default: the workflow's, if any."""
