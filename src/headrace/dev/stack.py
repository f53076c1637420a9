"""`dev up`, `dev down` and `dev env`: a cluster, with the images, the chart and storage in it."""

import base64
import json
import os
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from filelock import FileLock
from obstore.exceptions import BaseError
from obstore.store import S3Store

from headrace.api.base import Json
from headrace.api.meta import SERVER_AUDIENCE
from headrace.dev import on_demand, services
from headrace.dev.embedded import Embedded
from headrace.dev.images import TARGETS, docker_runs, image_name
from headrace.dev.kind import Kind
from headrace.dev.layout import BUNDLE, ICEBERG, KUBECONFIG, S3, SERVER, STATE, fingerprint
from headrace.dev.shell import DevError, progress, run, side_by_side, step, succeeds, wait_until
from headrace.dev.tools import tool

Driver = Embedded | Kind
CHART = BUNDLE / "charts/headrace"
_DRIVERS: dict[str, Driver] = {"embedded": Embedded(), "kind": Kind()}
_MARKER = STATE / "headrace-driver"  # also shows that the folder is ours to delete
_STARTED = STATE / "started"
SERVER_AUTHORITY = STATE / "server-ca.crt"
_S3_URL = f"http://127.0.0.1:{S3.host_port}"


def _recorded() -> Driver | None:
    return _DRIVERS[_MARKER.read_text()] if _MARKER.exists() else None


def is_up() -> bool:
    driver = _recorded()
    return driver is not None and driver.is_running()


def running() -> Driver:
    if not (driver := _recorded()) or not driver.is_running():
        raise DevError("the local cluster is not running; start it with `headrace dev up`")
    return driver


def preferred_driver() -> Driver:
    name = os.environ.get("HEADRACE_DEV_DRIVER") or ("kind" if docker_runs() else "embedded")
    if name not in _DRIVERS:
        raise DevError(f"HEADRACE_DEV_DRIVER must be {' or '.join(_DRIVERS)}")
    return _DRIVERS[name]


def _lock() -> FileLock:
    STATE.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(f"{STATE}.lock")


def up(*, spark: bool = False) -> None:
    """Start or update the cluster. Without `spark`, that image is built when a pod first needs it."""
    if not _MARKER.exists():
        if STATE.exists() and any(STATE.iterdir()):
            raise DevError(f"{STATE} holds other files; set HEADRACE_DEV_DIR to a new folder")
        preferred_driver().check()
    with _lock():
        driver = running() if is_up() and _STARTED.exists() else _prepare()
        with ThreadPoolExecutor(1) as pool:
            images = _images(driver, pool.submit(_start, driver).result, spark=spark)
        _install(images)
        on_demand.start(driver.name, None if spark else images["spark"])


def _prepare() -> Driver:
    _remove()  # what a reboot or an interrupted start left
    driver = preferred_driver()
    driver.check()
    STATE.mkdir(mode=0o700, exist_ok=True)
    _MARKER.write_text(driver.name)
    driver.install()
    return driver


def _start(driver: Driver) -> None:
    if not _STARTED.exists():
        driver.start()
        _STARTED.touch()


def _images(driver: Driver, await_node: Callable[[], object], *, spark: bool) -> dict[str, str]:
    """Build the images while the node starts, load each into it, and return their names."""
    builder = driver.builder()
    builds: dict[str, Callable[[], str]] = {
        **{target: partial(builder.build, target) for target in TARGETS if spark or target != "spark"},
        "storage": driver.storage_image,
        "catalog": builder.catalog,
        "iceberg": builder.iceberg_catalog,
    }

    def supply(build: Callable[[], str]) -> str:
        image = build()
        await_node()
        return driver.load(image)

    names = side_by_side(*(partial(supply, it) for it in builds.values()))
    return {"spark": image_name("spark")} | dict(zip(builds, names, strict=True))


def down() -> bool:
    if not _MARKER.exists():
        return False
    with _lock():
        _remove()
    return True


def _remove() -> None:
    if driver := _recorded():
        on_demand.stop()
        driver.stop()
        shutil.rmtree(STATE)


def build(folder: Path, image: str) -> None:
    """Build a user's Dockerfile, which may start from one of ours, and load it."""
    driver = running()
    recipe = "".join(it.read_text(errors="replace") for it in folder.glob("*file"))
    needed = [target for target in ("runner", "spark") if target.upper() in recipe]
    bases = (f"--build-arg={target.upper()}={driver.builder().build(target)}" for target in needed)
    driver.load(driver.builder().build_folder(folder, image, *bases), again=True)


def kubectl(*arguments: str, stdin: str = "") -> str:
    return run(tool("kubectl"), f"--kubeconfig={KUBECONFIG}", *arguments, stdin=stdin)


def bucket() -> S3Store:
    return S3Store(
        services.BUCKET,
        config={key.lower(): value for key, value in services.CREDENTIALS.items()},  # type: ignore[arg-type]
        endpoint=_S3_URL,
        client_options={"allow_http": True},
        retry_config={"max_retries": 2},
    )


def _values(images: dict[str, str]) -> Json:
    """Requests are small enough for several Spark applications on two cores."""
    spark_pod = {"resources": {"requests": {"cpu": "100m", "memory": "1Gi"}}}
    # With two cores, compiling costs more than it saves in a short application.
    quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    properties = {f"spark.{role}.defaultJavaOptions": quick for role in ("driver", "executor")}
    return {
        "images": images,
        "runNamespaces": ["default"],
        "allowedHosts": [f"s3.{services.NAMESPACE}.svc"],
        "smtp": {"host": f"mail.{services.NAMESPACE}.svc", "port": services.MAIL_PORT, "tls": "NONE"},
        "caps": {"maxExecutors": 4, "maxPipelineRuns": 16},
        "defaults": {
            "concurrentActionsLimit": 16,
            "podTemplate": {
                "resources": {"requests": {"cpu": "20m", "memory": "64Mi"}},
                # The local cluster has no cloud identity, so no pod should ask a metadata address for one.
                "env": [
                    {"name": it, "value": "true"} for it in ("AWS_EC2_METADATA_DISABLED", "NO_GCE_CHECK")
                ],
            },
            "spark": {
                "driver": spark_pod,
                "executor": spark_pod,
                "properties": properties | {"spark.sql.shuffle.partitions": "4"},
                "eventLogDir": f"s3://{services.BUCKET}/spark-events",
            },
        },
    }


def _install(images: dict[str, str]) -> None:
    items = services.manifests(images["storage"], images["catalog"], images["iceberg"], images["runner"])
    kubectl("apply", "-f-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    values = json.dumps(_values({target: images[target] for target in TARGETS}))
    release = ("headrace", f"--namespace={services.NAMESPACE}", f"--kubeconfig={KUBECONFIG}")
    installed, wanted = STATE / "release", fingerprint([CHART], values)
    if not (
        installed.exists() and installed.read_text() == wanted and succeeds(tool("helm"), "status", *release)
    ):
        progress("Installing the chart")
        run(
            tool("helm"),
            "upgrade",
            "--install",
            *release,
            CHART,
            "--values=-",
            "--force-conflicts",
            stdin=values,
        )
        installed.write_text(wanted)
    with step("Waiting for the operator, S3 and the catalogs"):
        for name in ("s3", "catalog", "iceberg", "mail", "headrace"):
            kubectl("rollout", "status", f"deployment/{name}", "-n", services.NAMESPACE, "--timeout=3m")
    secret = json.loads(kubectl("get", "secret/headrace-certificate", "-n", services.NAMESPACE, "-ojson"))
    SERVER_AUTHORITY.write_bytes(base64.b64decode(secret["data"]["ca.crt"]))
    wait_until(_has_bucket, f"the bucket {services.BUCKET}")


def _has_bucket() -> bool:
    try:
        bucket().put(".ready", b"")
        bucket().delete(".ready")
    except (BaseError, OSError):
        command = f"s3.bucket.create -name {services.BUCKET}\n"
        kubectl("exec", "-i", "deployment/s3", "-n", services.NAMESPACE, "--", "weed", "shell", stdin=command)
        return False
    return True


def environment() -> dict[str, str]:
    running()
    ours = [
        str(folder) for folder in (tool("kubectl").parent, tool("helm").parent, Path(sys.executable).parent)
    ]
    path = dict.fromkeys([*ours, *os.environ.get("PATH", "").split(os.pathsep)])
    pyiceberg = {
        "URI": f"http://127.0.0.1:{ICEBERG.host_port}",
        "S3__ENDPOINT": _S3_URL,
        **{f"S3__{name.removeprefix('AWS_')}": value for name, value in services.CREDENTIALS.items()},
    }
    return {
        "KUBECONFIG": str(KUBECONFIG),
        "PATH": os.pathsep.join(path),
        **services.CREDENTIALS,
        "AWS_DEFAULT_REGION": services.CREDENTIALS["AWS_REGION"],
        "AWS_ENDPOINT_URL": _S3_URL,
        "AWS_ALLOW_HTTP": "true",
        "AWS_EC2_METADATA_DISABLED": "true",
        **{f"PYICEBERG_CATALOG__DEFAULT__{name}": value for name, value in pyiceberg.items()},
        "HEADRACE_URL": f"https://127.0.0.1:{SERVER.host_port}",
        "HEADRACE_CA": str(SERVER_AUTHORITY),
        "HEADRACE_TOKEN": kubectl(
            *("create", "token", "developer", "-n", services.NAMESPACE),
            *("--duration=720h", f"--audience={SERVER_AUDIENCE}"),
        ).strip(),
    }
