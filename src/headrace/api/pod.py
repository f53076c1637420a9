"""What a user may say about an action's pods. Nothing here can make a pod privileged."""

from typing import Annotated, Literal

from pydantic import Field, StrictInt, StringConstraints

from headrace.api.base import Model, at_most_one, exactly_one
from headrace.api.scalars import (
    Count,
    Flag,
    LabelKey,
    Labels,
    Line,
    Name,
    Opaque,
    ProcessText,
    Quantity,
    ShortName,
    VariableName,
)

_Amounts = Annotated[dict[LabelKey, Quantity], Field(max_length=16)]
_NonRootId = Annotated[StrictInt, Field(ge=1, le=2**31 - 1)]


class Resources(Model):
    requests: _Amounts = {}
    """What the scheduler sets aside, such as `cpu` and `memory`."""
    limits: _Amounts = {}
    """The most that the container may use."""


class Reference(Model):
    name: Name
    """The name of an object in the same namespace."""


class OptionalReference(Reference):
    optional: Flag | None = None
    """Start the pod even if it is missing."""


class KeyReference(OptionalReference):
    key: Line
    """The key to read."""


class EnvSource(Model):
    rules = (exactly_one("secretKeyRef", "configMapKeyRef", "fieldRef", "resourceFieldRef"),)

    secret_key_ref: KeyReference | None = None
    """A key of a Secret."""
    config_map_key_ref: KeyReference | None = None
    """A key of a ConfigMap."""
    field_ref: Opaque | None = None
    """A field of the pod."""
    resource_field_ref: Opaque | None = None
    """A request or limit of the container."""


class EnvVar(Model):
    rules = (at_most_one("value", "valueFrom"),)

    name: VariableName
    """The variable's name."""
    value: ProcessText | None = None
    """Reaches the process as written: `$(NAME)` is not expanded."""
    value_from: EnvSource | None = None
    """Where to read the value."""


class EnvFrom(Model):
    rules = (exactly_one("secretRef", "configMapRef"),)

    secret_ref: OptionalReference | None = None
    """A Secret whose keys become variables."""
    config_map_ref: OptionalReference | None = None
    """A ConfigMap whose keys become variables."""
    prefix: VariableName | None = None
    """Put before each variable's name."""


class Volume(Model):
    rules = (
        exactly_one(
            "configMap", "secret", "emptyDir", "persistentVolumeClaim", "ephemeral", "projected", "csi"
        ),
    )

    name: ShortName
    """What `volumeMounts` calls it."""
    config_map: Opaque | None = None
    """As in a pod."""
    secret: Opaque | None = None
    """As in a pod."""
    empty_dir: Opaque | None = None
    """As in a pod."""
    persistent_volume_claim: Opaque | None = None
    """As in a pod."""
    ephemeral: Opaque | None = None
    """As in a pod."""
    projected: Opaque | None = None
    """As in a pod."""
    csi: Opaque | None = None
    """As in a pod."""


class VolumeMount(Model):
    name: ShortName
    """One of `volumes`."""
    mount_path: Line
    """Where it appears in the container."""
    sub_path: Line | None = None
    """Mount only this part of the volume."""
    read_only: Flag | None = None
    """Refuse writes."""


class SecurityContext(Model):
    run_as_user: _NonRootId | None = None
    """Default: 185, the user of Apache's Spark images."""
    run_as_group: Count | None = None
    """Default: 185."""
    fs_group: Count | None = None
    """The group that owns volumes. Default: 185."""


class PodTemplate(Model):
    resources: Resources = Resources()
    """Of the main container. Naming a resource replaces both its default request and its default limit."""
    env: list[EnvVar] = Field([], max_length=128)
    """Environment variables."""
    env_from: list[EnvFrom] = Field([], max_length=16)
    """Secrets and ConfigMaps to read variables from."""
    volumes: list[Volume] = Field([], max_length=32)
    """Volumes, of the kinds that the `restricted` Pod Security Standard allows."""
    volume_mounts: list[VolumeMount] = Field([], max_length=32)
    """Where the volumes appear."""
    node_selector: Labels = {}
    """Run only on nodes with these labels."""
    tolerations: list[Opaque] = Field([], max_length=32)
    """As in a pod."""
    affinity: Opaque | None = None
    """As in a pod."""
    topology_spread_constraints: list[Opaque] = Field([], max_length=8)
    """As in a pod."""
    priority_class_name: Name | None = None
    """As in a pod, except for the `system-` classes."""
    image_pull_secrets: list[Reference] = Field([], max_length=16)
    """Secrets with registry credentials."""
    image_pull_policy: Literal["Always", "IfNotPresent", "Never"] | None = None
    """Of the main container."""
    labels: Labels = {}
    """Labels for the pods."""
    annotations: dict[LabelKey, Annotated[str, StringConstraints(max_length=4096)]] = Field({}, max_length=64)
    """Annotations for the pods."""
    security_context: SecurityContext = SecurityContext()
    """The user and groups that the pods run as."""
    termination_grace_period_seconds: Annotated[Count, Field(le=3600)] | None = None
    """How long a process has between SIGTERM and SIGKILL. Default: 30."""
