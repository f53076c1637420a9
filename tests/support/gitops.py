"""The example repository as kustomize builds it, and its health checks as Argo CD runs them."""

import yaml
from lupa.lua51 import LuaRuntime

from headrace.dev.shell import run
from headrace.dev.tools import tool
from tests.support.manifests import REPOSITORY

EXAMPLE = REPOSITORY / "examples/gitops"
HEALTH_CHECKS = EXAMPLE / "argocd/argocd-cm.yaml"

# Argo CD opens only the base, package and table libraries, and a part of os.
_CLOSE_LIBRARIES = """
debug.setmetatable("", nil)
for _, name in ipairs({"string", "math", "io", "os", "debug", "coroutine", "python"}) do
  _G[name], package.loaded[name] = nil, nil
end
"""


def built(folder):
    return list(yaml.safe_load_all(run(tool("kubectl"), "kustomize", folder)))


def run_lua(script, item):
    lua = LuaRuntime()
    lua.globals().obj = lua.table_from(item, recursive=True)
    lua.execute(_CLOSE_LIBRARIES)
    return lua.execute(script)


def health(item):
    """Argo CD's status and message for an object."""
    scripts = yaml.safe_load(HEALTH_CHECKS.read_text())["data"]
    result = run_lua(scripts[f"resource.customizations.health.headrace.dev_{item['kind']}"], item)
    return result.status, result.message
