"""What examples/gitops says of the chart, the overlays and itself is true."""

import runpy

import pytest
import yaml

from headrace.dev.shell import run
from headrace.dev.tools import tool
from headrace.sdk.testing import MemoryContext
from tests.support.gitops import EXAMPLE, HEALTH_CHECKS, built
from tests.support.manifests import REPOSITORY, config_map


def spec_of(path):
    return list(yaml.safe_load_all((EXAMPLE / path).read_text()))[-1]["spec"]


@pytest.mark.parametrize("overlay", ["staging", "production"])
def test_an_overlay_is_valid_and_names_its_hashed_config_maps(headrace, overlay):
    objects = built(EXAMPLE / "overlays" / overlay)
    assert headrace("validate", "-", stdin=yaml.safe_dump_all(objects)).stdout.count(": valid") == 5
    named = {alias["name"] for it in objects for alias in it.get("spec", {}).get("configMaps", [])}
    assert named == {it["metadata"]["name"] for it in objects if it["kind"] == "ConfigMap"}
    assert sorted(name.rpartition("-")[0] for name in named) == ["gauges", "report"]


def test_the_chart_takes_the_values_that_argo_cd_and_flux_give_it():
    argo, flux = spec_of("argocd/operator.yaml")["source"], spec_of("flux/operator.yaml")
    for path, values in (
        (argo["path"], argo["helm"]["valuesObject"]),
        (flux["chart"]["spec"]["chart"], flux["values"]),
    ):
        command = ("template", "headrace", REPOSITORY / path, "--kube-version=1.34.0", "-f-")
        assert values["images"]["operator"] in run(tool("helm"), *command, stdin=yaml.safe_dump(values))


def test_argo_cd_and_flux_name_what_the_overlay_holds():
    argo, flux = spec_of("argocd/lake.yaml"), spec_of("flux/lake.yaml")
    assert argo["source"]["path"] == flux["path"]
    ours = [it for it in built(REPOSITORY / flux["path"]) if it["apiVersion"] == "headrace.dev/v1"]
    assert {it["metadata"]["namespace"] for it in ours} == {argo["destination"]["namespace"]}
    assert {(it["kind"], it["namespace"], it["name"]) for it in flux["healthChecks"]} == {
        (it["kind"], it["metadata"]["namespace"], it["metadata"]["name"]) for it in ours
    }


def test_the_health_checks_are_a_patch_for_kustomize(tmp_path):
    (tmp_path / "argo.yaml").write_text(yaml.safe_dump(config_map("argocd-cm", {"url": "kept"})))
    (tmp_path / "health.yaml").write_text(HEALTH_CHECKS.read_text())
    (tmp_path / "kustomization.yaml").write_text("resources: [argo.yaml]\npatches: [{path: health.yaml}]")
    (patched,) = built(tmp_path)
    assert patched["data"] == yaml.safe_load(HEALTH_CHECKS.read_text())["data"] | {"url": "kept"}


def test_the_pipelines_script_finds_floods():
    context = MemoryContext()
    file = context.add_file("gauges/a.csv", "gauge,level_cm\nweir,260\nmill,95\nweir,300\n")
    main = runpy.run_path(str(EXAMPLE / "base/summarise.py"))["main"]
    assert main({"input_file": file, "flood_cm": 250}, context) == {"rows": 3, "flooded": ["weir"]}
