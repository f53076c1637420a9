"""One project, in real pods and on this machine."""

import json

import pytest

from headrace.dev import services
from tests.support.projects import Laptop, mixed, states_of, write


@pytest.mark.slow
def test_a_built_project_gives_the_states_and_tables_of_its_local_run(api, lake, tmp_path):
    api.create(services.sql_secret(api.namespace))
    files, tables = mixed(api.namespace.replace("-", "_"))
    laptop = Laptop(write(tmp_path / "project", files))
    references = {"kind": "ConfigMap", "fieldSpecs": [{"kind": "LakeTask", "path": "spec/configMaps/name"}]}
    overlay = {"resources": ["built.yaml"], "namePrefix": "my-", "configurations": ["names.yaml"]}
    built = laptop.headrace("build").stdout
    write(
        tmp_path / "deploy",
        {"built.yaml": built, "kustomization.yaml": overlay, "names.yaml": {"nameReference": [references]}},
    )
    api.kubectl("apply", "-k", tmp_path / "deploy")
    ended = json.loads(api.headrace("run", "my-shop", "--wait", "--no-logs", "-ojson", expect=1).stdout)
    assert states_of(ended["status"]) == laptop.run(expect=1)
    query = " UNION ALL ".join(f"SELECT '{name}' AS name, n FROM {name}" for name in tables)
    found = sorted((it["name"], it["n"]) for it in json.loads(api.headrace("sql", query, "-ojson").stdout))
    assert found == laptop.rows(query) == sorted((name, n) for name, rows in tables.items() for n in rows)
