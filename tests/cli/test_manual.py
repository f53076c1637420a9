"""The manual's manifests are valid, its links lead somewhere, and each example has a test."""

import ast
import itertools
import json
import re
from collections import Counter
from functools import cache
from urllib.parse import unquote

import jsonschema
import pytest
import yaml
from markdown_it import MarkdownIt

from headrace.api.invocation import InvocationSpec
from headrace.api.pipeline import PipelineSpec
from headrace.api.protocol import Step, Steps
from headrace.api.task import TaskSpec, TriggerSpec
from headrace.api.workflow import Action
from headrace.core.documents.parsing import parse_documents
from headrace.core.manifests import check_manifest, is_ours
from headrace.projects.deep_checks import deep_problems
from tests.support.manifests import REPOSITORY, action, invocation, pipeline, step, task

PAGES = [
    REPOSITORY / "README.md",
    REPOSITORY / "CHANGELOG.md",
    *sorted(REPOSITORY.glob("docs/**/*.md")),
    *REPOSITORY.glob("examples/*/*.md"),
]
VALUES = json.loads((REPOSITORY / "charts/headrace/values.schema.json").read_text())
KUSTOMIZATION = {"resources", "images", "namespace", "patches", "configMapGenerator", "configurations"}
SOURCE = "s3://lake/in/"


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def yaml_blocks():
    for page in PAGES:
        for block in (it for it in tokens(page) if it.type == "fence"):
            applied = re.findall(r"apply .*<<'?EOF'?\n(.*?)^EOF$", block.content, re.DOTALL | re.MULTILINE)
            for text in [block.content] if block.info in ("yaml", "yml") else applied:
                yield pytest.param(text, id=f"{page.relative_to(REPOSITORY)}:{block.map[0] + 1}")


def with_neighbours(actions):
    """What a fragment depends on stands elsewhere in its graph."""
    named = {it["target"]["name"] for it in actions}
    needed = {name for it in actions for name in it.get("dependsOn", []) if name.split(".")[-1] not in named}
    return invocation(*actions, *map(action, needed))


def as_task(spec):
    trigger = spec.get("triggerSpec", {})
    recurring = {} if trigger.get("type") == "ON_DEMAND" else {"schedule": "@daily"}
    return task(trigger=recurring | trigger, **{key: spec[key] for key in spec.keys() - {"triggerSpec"}})


# What a fragment may be a part of, and how to make a whole object of it.
HOSTS = {
    TaskSpec: as_task,
    TriggerSpec: lambda part: as_task({"triggerSpec": part}),
    InvocationSpec: lambda part: invocation(**part),
    Action: lambda part: with_neighbours([action(**part)]),
    PipelineSpec: lambda part: pipeline(uri=SOURCE, **part),
    Steps: lambda part: pipeline(uri=SOURCE, protocol=part),
    Step: lambda part: pipeline(uri=SOURCE, steps=[step(**part)]),
}


def fields(model):
    return {field.alias for field in model.model_fields.values()}


def problems_of(manifest, beside=()):
    return [str(it) for it in check_manifest(manifest) or deep_problems(manifest, list(beside), None)]


def problems_of_fragment(part):
    """It must be valid in some place that has its fields. Another tool's YAML has none of ours."""
    if isinstance(part, list) and all("target" in it for it in part):
        return problems_of(with_neighbours([action(**it) for it in part]))
    if isinstance(part, list):
        return [problem for it in part for problem in problems_of_fragment(it)]
    part = part.get("spec", part)
    verdicts = [problems_of(whole(part)) for model, whole in HOSTS.items() if part.keys() <= fields(model)]
    if part.keys() <= VALUES["properties"].keys():
        verdicts.append([it.message for it in jsonschema.Draft7Validator(VALUES).iter_errors(part)])
    if verdicts:
        return min(verdicts, key=len)
    ours = part.keys() & set().union(*map(fields, HOSTS), VALUES["properties"]) - {"name", "description"}
    return [f"no object has the fields {sorted(part)}"] if ours and part.keys() - KUSTOMIZATION else []


def problems_in(text):
    loaded = [it for it in yaml.safe_load_all(text) if it]
    if not loaded or not all(isinstance(it, dict) and "kind" in it for it in loaded):
        return [problem for it in loaded for problem in problems_of_fragment(it)]
    documents = parse_documents(text.encode())
    return [problem for it in documents if is_ours(it) for problem in problems_of(it, documents)]


@pytest.mark.parametrize("text", list(yaml_blocks()))
def test_a_manifest_or_a_fragment_in_the_manual_is_valid(text):
    assert problems_in(text) == []


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(task(trigger={"schedule": "daily"})),
        "- {target: {name: a}, sql: {type: TABLE, dialect: bigquery, query: SELECT FROM WHERE}}",
        "spec: {execution: {mode: WORKER}}",
        "steps: [{id: a, script: {url: 's3://lake/a.py'}}]",
        "triggerSpec: {overlap: WAIT}",
        "{retry: {maxRetries: 1}, timeOut: 1h}",
        "caps: {maxExecutor: 3}",
    ],
)
def test_a_slip_in_the_manual_would_be_found(text):
    assert problems_in(text)


def anchors(page):
    """As GitHub makes them."""
    parsed, seen = tokens(page), Counter()
    for opening, inline in itertools.pairwise(parsed):
        if opening.type == "heading_open":
            words = "".join(it.content for it in inline.children if it.type in ("text", "code_inline"))
            slug = re.sub(r"[^-\w ]", "", words.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def broken_links(page):
    inlines = (it for block in tokens(page) for it in block.children or [])
    for link in filter(None, (it.attrGet("href") or it.attrGet("src") for it in inlines)):
        if not re.match(r"[a-z]+:", link):
            path, _, anchor = unquote(link).partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
                yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))
def test_links_and_anchors_resolve(page):
    assert list(broken_links(page)) == []


def test_a_broken_link_would_be_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`, c\n[1](#a-b-c) [2](page.md#d) ![3](gone.png)\n\n|x|\n|-|\n|[4](gone.md)|")
    assert list(broken_links(page)) == ["page.md#d", "gone.png", "gone.md"]


def examples_used_by(files):
    """Those in a path, as in `REPOSITORY / "examples/NAME"`, and not merely in a comment."""
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text())))
    paths = (ast.unparse(it) for it in nodes if isinstance(it, ast.BinOp) and isinstance(it.op, ast.Div))
    return {name for path in paths for name in re.findall(r"examples(?:/|' / ')([-\w.]+)", path)}


def test_every_example_has_a_test_on_the_cluster():
    examples = {it.name for it in (REPOSITORY / "examples").iterdir() if it.suffix != ".md"}
    tested = examples_used_by(REPOSITORY.glob("tests/e2e/*.py"))
    # Its subject is how objects reach the API server, which needs no node.
    tested |= examples_used_by(REPOSITORY.glob("tests/*/*.py")) & {"gitops"}
    assert examples - tested == set()
