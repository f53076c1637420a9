"""What Headrace needs to know about a kind of bucket."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar


class MissingKey(Exception):
    """A namespace's storage Secret lacks the key that this error names."""


@dataclass(frozen=True)
class Credentials:
    """Holds a namespace's storage Secret, for the operator's reads on its behalf."""

    values: Mapping[str, str]
    allowed: Callable[[str], str]  # returns a URL that the operator may call, and raises for any other

    def required(self, key: str) -> str:
        if not self.values.get(key):
            raise MissingKey(key)
        return self.values[key]


class Scheme(ABC):
    """Describes a kind of bucket that obstore can open. It does no I/O, so the models can ask it too."""

    name: ClassVar[str]  # as a URI begins
    pointer_type: ClassVar[str]  # the `type` of a file's pointer
    source_type: ClassVar[str]  # the default `sourceType` of a pipeline's files
    secret_keys: ClassVar[tuple[str, ...]]  # what the operator needs in a storage Secret
    spark_defaults: ClassVar[Mapping[str, str]]
    connector_classes: ClassVar[str]  # a pattern of the classes that a Spark without the connector misses
    client_options: ClassVar[Mapping[str, Any]] = {}  # obstore's
    pod_variables: ClassVar[tuple[str, ...]]  # with any of these, a pod does not ask its node for a role
    node_switch: ClassVar[str]  # the variable by which the cloud's own libraries are told not to ask it
    node_url: ClassVar[str]  # a pattern of the URLs at which they ask

    @abstractmethod
    def config(self, credentials: Credentials) -> dict[str, str]:
        """Return obstore's settings for these credentials. Raise MissingKey or ValueError if they are bad."""

    @abstractmethod
    def listing_request(self, credentials: Credentials, path: str) -> tuple[str, dict[str, str]]:
        """Return the URL and the signed headers of a ListObjectsV2 request, given its path and query."""

    @abstractmethod
    def connector(self, hadoop: tuple[int, ...]) -> str:
        """Say how to give the connector to a Spark that has this version of Hadoop."""

    def asks_node(self, environment: Mapping[str, str]) -> bool:
        """Return whether a pod without credentials may ask the metadata address for its node's."""
        return environment.get(self.node_switch, "").lower() != "true"

    def is_without_credentials(self, environment: Mapping[str, str]) -> bool:
        return not (any(map(environment.get, self.pod_variables)) or self.asks_node(environment))

    def is_packed(self, attributes: Mapping[str, str]) -> bool:
        """Return whether an object comes gzipped only because `client_options` asked for that."""
        return False

    @property
    def no_credentials(self) -> str:
        """Say that a pod has no way to this kind of bucket, and what to do."""
        return (
            f"the pod has no credentials for {self.name}://; create the Secret headrace-storage in its"
            f" namespace, with {' and '.join(self.secret_keys)}, or give its ServiceAccount a cloud identity"
        )

    def spark_properties(self, environment: Mapping[str, str]) -> dict[str, str]:
        """Return the Spark properties that depend on a pod's environment."""
        return {}

    def for_hadoop(self, properties: Mapping[str, str], hadoop: tuple[int, ...]) -> dict[str, str]:
        """Return replacements for those of the `properties` that this version of Hadoop cannot use."""
        return {}
