"""nginx on loopback, set up as an Ingress that ends TLS and serves the operator below a path prefix."""

from contextlib import contextmanager

from tests.support.debian import unpacked
from tests.support.processes import free_port, listening, running
from tests.support.waiting import eventually

_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
_SETTINGS = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
  access_log off; {temporary}
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate tls.crt; ssl_certificate_key tls.key;
    location {prefix}/ {{
      proxy_pass {upstream}/; proxy_set_header Host $http_host;
      proxy_ssl_verify on; proxy_ssl_trusted_certificate ca.crt; proxy_ssl_name {name};
    }}
    location / {{ return 404; }}
  }}
}}
"""


@contextmanager
def ingress(folder, upstream, name, prefix):
    """Give the prefix's URL. `folder` has the certificates, and `name` is the one in the upstream's."""
    (root, env), port, log = unpacked("nginx"), free_port(), folder / "nginx.log"
    temporary = " ".join(f"{it}_temp_path {it};" for it in _TEMPORARY)
    (settings := folder / "nginx.conf").write_text(
        _SETTINGS.format(temporary=temporary, port=port, prefix=prefix, upstream=upstream, name=name)
    )
    with running([root / "usr/sbin/nginx", "-p", folder, "-c", settings, "-e", "stderr"], log, env=env):
        eventually(lambda: listening(port), describe=log.read_text)
        yield f"https://127.0.0.1:{port}{prefix}"
