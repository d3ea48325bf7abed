"""A Galaxy on loopback that holds the tools and the data manager, unchanged, and none of cavscan's data."""

import os
import secrets
import shlex
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import requests
import yaml
from bioblend.galaxy import GalaxyInstance

ROOT = Path(__file__).resolve().parents[2]
TOOLS = sorted(path for path in (ROOT / "galaxy/tools").glob("*.xml") if path.name != "macros.xml")
# Rows without our tags, as other data managers write them. cavscan should offer the first alone.
OTHERS_MODELS = "facebook/esm2_t36_3B_UR50D", "Rostlab/prot_bert"
ADMIN = "admin@example.org"


class Server(NamedTuple):
    url: str
    admin_key: str
    user_key: str


def configure(venv: Path, folder: Path, admin_key: str) -> Path:
    (upload,) = venv.glob("lib/*/site-packages/galaxy/tools/bundled/data_source/upload.xml")
    listed = "".join(f'<tool file="{path}"/>' for path in (upload, *TOOLS))
    (folder / "tools.xml").write_text(f"<toolbox>{listed}</toolbox>")

    (folder / "tool-data").mkdir()
    for sample in (ROOT / "galaxy/tools/tool-data").iterdir():
        shutil.copy(sample, folder / "tool-data" / sample.stem)
    with (folder / "tool-data/huggingface.loc").open("a") as table:
        table.writelines(f"{name}\t{name}\tfeature-extraction\tsequence\t\t1\t{folder}\n" for name in OTHERS_MODELS)
    tables = (ROOT / "galaxy/tools/tool_data_table_conf.xml.sample").read_text()
    (folder / "tables.xml").write_text(tables.replace('"tool-data/', f'"{folder}/tool-data/'))
    managers = (ROOT / "galaxy/data_manager/data_manager_conf.xml").read_text()
    tool_path = f'<data_managers tool_path="{ROOT}/galaxy/data_manager">'
    (folder / "managers.xml").write_text(managers.replace("<data_managers>", tool_path))

    # Stands in for the conda package, at the version that the cavscan on PATH says it is.
    version = subprocess.check_output(["cavscan", "--version"], text=True).split()[1]
    package = folder / "dependencies/cavscan" / version
    package.mkdir(parents=True)
    (package / "env.sh").write_text(f"export PATH={shlex.quote(os.environ['PATH'])}\n")

    # These need a network.
    off = "conda_auto_init conda_auto_install involucro_auto_init enable_mulled_containers"
    settings = dict.fromkeys(off.split(), False) | {
        "data_dir": str(folder / "data"),
        "managed_config_dir": str(folder / "config"),
        "tool_config_file": str(folder / "tools.xml"),
        "tool_data_path": str(folder / "tool-data"),
        "tool_data_table_config_path": str(folder / "tables.xml"),
        "data_manager_config_file": str(folder / "managers.xml"),
        "tool_dependency_dir": str(folder / "dependencies"),
        "dependency_resolvers": [{"type": "galaxy_packages"}],
        "bootstrap_admin_api_key": admin_key,
        "admin_users": ADMIN,
        "id_secret": secrets.token_hex(16),
        # One worker does the uploads and the metadata. Otherwise each job imports Galaxy anew, for many seconds.
        "enable_celery_tasks": True,
        "metadata_strategy": "directory_celery",
        "log_level": "INFO",
        "job_config": {
            "runners": {"local": {"load": "galaxy.jobs.runners.local:LocalJobRunner", "workers": 3}},
            "execution": {"default": "local", "environments": {"local": {"runner": "local"}}},
        },
    }
    (folder / "galaxy.yml").write_text(yaml.safe_dump({"galaxy": settings}))
    return folder / "galaxy.yml"


def wait_for(url: str, process: subprocess.Popen, log: Path) -> None:
    deadline = time.monotonic() + 600
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(requests.RequestException):
            if requests.get(f"{url}/api/version", timeout=10).ok:
                return
        time.sleep(1)
    raise SystemExit(f"{log.read_text()[-5000:]}\nGalaxy did not start")


@contextmanager
def running(command: list, environment: dict[str, str], log: Path):
    with log.open("w") as sink:
        process = subprocess.Popen(
            command, cwd=log.parent, env=environment, stdout=sink, stderr=sink, start_new_session=True
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def serve(venv: Path, folder: Path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    url, admin_key, log = f"http://{address}", secrets.token_hex(16), folder / "galaxy.log"
    config = configure(venv, folder, admin_key)
    environment = os.environ | {
        "VIRTUAL_ENV": str(venv),
        "PATH": f"{venv}/bin:{os.environ['PATH']}",
        "GALAXY_CONFIG_FILE": str(config),
    }
    worker = [venv / "bin/celery", "--app", "galaxy.celery", "worker", "--pool", "threads", "--concurrency", "2"]
    worker += ["--queues", "celery,galaxy.internal,galaxy.external"]
    with running([venv / "bin/galaxy-web", "-c", config, "-b", address], environment, log) as process:
        wait_for(url, process, log)
        # The worker needs the database that the server has just made.
        with running(worker, environment, folder / "worker.log"):
            users = GalaxyInstance(url, admin_key).users
            user = users.create_local_user("admin", ADMIN, secrets.token_hex(16))
            yield Server(url, admin_key, users.create_user_apikey(user["id"]))
