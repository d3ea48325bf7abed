"""Runs the tests of galaxy/ in a real Galaxy. .ci/galaxy calls it with the folder that holds Galaxy and planemo."""

import json
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import requests
import yaml
from server import OTHERS_MODELS, ROOT, TOOLS, Server, serve

DATA_MANAGER = ROOT / "galaxy/data_manager/data_manager/install.xml"
WORKFLOWS = sorted((ROOT / "galaxy/workflows").glob("*.gxwf.yml"))


def declared_tests(path: Path) -> int:
    if path.suffix == ".xml":
        return len(ElementTree.parse(path).findall("tests/test"))
    return len(yaml.safe_load(path.with_name(f"{path.stem}-tests.yml").read_text()))


def passes(server: Server, folder: Path, path: Path, again: bool = True) -> bool:
    """Whether each test that the file declares succeeded: an exit code does not tell of those that never ran."""
    results, log = folder / f"{path.stem}.json", folder / f"{path.stem}.log"
    command = [Path(sys.executable).with_name("planemo"), "test", "--engine", "external_galaxy", "--no_shed_install"]
    command += ["--galaxy_url", server.url, "--galaxy_admin_key", server.admin_key]
    command += ["--galaxy_user_key", server.user_key, "--test_output_json", results]
    command += ["--test_output", results.with_suffix(".html"), "--test_timeout", "600", path]
    with log.open("w") as sink:
        subprocess.run(command, cwd=folder, stdout=sink, stderr=sink, timeout=1200)
    tests = [test["data"] for test in json.loads(results.read_text())["tests"]] if results.exists() else []
    # Under parallel requests Galaxy now and then fails to find a history that it has just filled, and starts no job.
    if again and any("History not found" in (test.get("execution_problem") or "") for test in tests):
        return passes(server, folder, path, again=False)
    passed, declared = sum(test["status"] == "success" for test in tests), declared_tests(path)
    print(f"{path.name}: {passed} of {declared} tests passed", flush=True)
    if passed != declared:
        print(log.read_text()[-3000:])
        for test in tests:
            if test["status"] != "success":
                for problem in (test.get("execution_problem") or "", *(test.get("output_problems") or ())):
                    print(problem[:3000], flush=True)  # a failed assertion quotes the whole output
    return 0 < passed == declared


def reports_open_with_their_calls(server: Server) -> bool:
    """Galaxy shows the page of a tool that is not on its allowlist as plain text."""
    get = partial(requests.get, headers={"x-api-key": server.user_key}, timeout=60)
    html = [each for each in get(f"{server.url}/api/datasets").json() if each.get("extension") == "html"]
    reports = [each["id"] for each in html if each["name"].startswith("cavscan report")]
    pages = [get(f"{server.url}/api/datasets/{report}/display", {"preview": True}).text for report in reports]
    good = sum(bool(re.search(r"^(P0\d+ +\d+ +\d+|ubiquitin +P\d+) ", page[:600], re.MULTILINE)) for page in pages)
    print(f"{good} of {len(pages)} reports open with their calls as Galaxy shows them")
    return 0 < good == len(pages)


def offers_others_models(server: Server) -> bool:
    address, key = f"{server.url}/api/tools/cavscan_index", {"x-api-key": server.user_key}
    inputs = requests.get(address, {"io_details": True}, headers=key, timeout=60).json()["inputs"]
    offered = [option[1] for each in inputs if each["name"] == "model" for option in each["options"]]
    print(f"Models on offer: {' '.join(offered)}", flush=True)
    return [name in offered for name in OTHERS_MODELS] == [True, False]


def main(tools: str, *names: str) -> bool:
    folder = Path(tools).resolve() / "galaxy-run"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    print(f"Logs and results are in {folder}", flush=True)
    longest_first = (*WORKFLOWS, *sorted(TOOLS, key=declared_tests, reverse=True))
    chosen = [path for path in longest_first if not names or path.name.split(".")[0] in names]
    if len(chosen) < len(names):
        sys.exit(f"not all of these are in galaxy/: {' '.join(names)}")
    with ThreadPoolExecutor(3) as pool, serve(folder.with_name("galaxy"), folder) as server:
        test = partial(passes, server, folder)
        # The data manager goes first: the other tests use the weights and the dictionary that it installs.
        if not test(DATA_MANAGER):
            return False
        passed = [offers_others_models(server), *pool.map(test, chosen)]
        return all(passed) and (bool(names) or reports_open_with_their_calls(server))


if __name__ == "__main__":
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    sys.exit(not main(*sys.argv[1:]))
