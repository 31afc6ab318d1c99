"""The installed wheel: its command, its add-ons, its start cache and its notices."""

import base64
import hashlib
import http.server
import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import threading
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

COMMAND = Path(sys.executable).with_name("lockstep")
ONE_ROW = ["--table", "t", "--query", "SELECT 1 AS id", "--key", "id"]
# With no HOME there is no cache, whose first run takes seconds.
BARE = {"PATH": "/nowhere", "JAVA_HOME": "/nowhere"}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def packages():
    return Path(os.environ["LOCKSTEP_TEST_PACKAGES"])


def run(*arguments, **variables):
    return subprocess.run(
        [COMMAND, *arguments], env=BARE | variables, capture_output=True, encoding="utf-8"
    )


def test_no_java_is_to_be_found():
    assert shutil.which("java") is None
    assert "JAVA_HOME" not in os.environ


def test_command_needs_no_path_and_no_locale_and_passes_on_exit_codes():
    synced = run("sync", "--to", "sqlite:größe.db", *ONE_ROW, "--json")
    assert (synced.returncode, synced.stderr) == (0, "")
    assert json.loads(synced.stdout)["tables"][0]["inserted"] == 1
    assert Path("größe.db").exists()

    other_row = [word.replace("1", "2") for word in ONE_ROW]
    assert run("check", "--to", "sqlite:größe.db", *other_row).returncode == 3
    assert run("sync", "--no-such-flag").returncode == 2


def test_module_runs_as_the_command():
    printed = subprocess.check_output([sys.executable, "-m", "lockstep", "--version"], env=BARE)

    assert printed.decode() == f"lockstep {metadata.version('lockstep-sync')}\n"


def test_java_takes_over_the_process_with_its_signals_and_without_the_secret():
    url = "http://user:hunter2@127.0.0.1/"
    query = f"SELECT 1 AS id, '{url}' AS url"
    arguments = ["--to", "duckdb:w.duckdb", "--table", "t", "--query", query, "--key", "id"]
    with subprocess.Popen(
        [COMMAND, "sync", *arguments, "--every", "1h", "--json"], env=BARE, stdout=subprocess.PIPE
    ) as service:
        try:
            assert json.loads(service.stdout.readline())["tables"][0]["inserted"] == 1
            if sys.platform == "linux":
                words = Path(f"/proc/{service.pid}/cmdline").read_text()
                assert "dev.lockstep.cli.Main" in words
                assert "resident.options" in words
                assert "hunter2" not in words
            service.send_signal(signal.SIGTERM)
            assert service.wait(60) == 0
        finally:
            service.kill()
    assert url in run("show", "--to", "duckdb:w.duckdb", "--table", "t").stdout


def test_first_run_in_a_terminal_prepares_a_quick_start(tmp_path):
    cache = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    screen, terminal = pty.openpty()
    # A URL that may hold a secret makes the command start again before it prepares.
    query = "SELECT i AS id, 'a://b@c' AS url FROM range(3) AS ids(i)"
    first = subprocess.run(
        [COMMAND, "sync", "--to", "duckdb:w.duckdb", "--table", "t", "--query", query],
        env=BARE | cache | {"TERM": "xterm"},
        stderr=terminal,
    )
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        assert shown.read(1000).startswith(b"Preparing Lockstep")
    assert first.returncode == 0

    logged = cache | {"LOCKSTEP_JAVA_OPTS": "-Xlog:class+load:file=loaded"}
    assert "a://b@c" in run("show", "--to", "duckdb:w.duckdb", "--table", "t", **logged).stdout
    assert "dev.lockstep.cli.Main source: shared objects file" in Path("loaded").read_text()
    [entry] = tmp_path.glob("cache/lockstep/*/identity")

    from lockstep import _runtime

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", cache["XDG_CACHE_HOME"])
        assert _runtime.cache_filling_command() is None
        os.utime(next(entry.parent.glob("lib/mariadb-*")))
        assert _runtime.cache_filling_command() is not None, "a replaced jar outdates the entry"


class _Forbidding(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.signatures.append(self.headers["Authorization"])
        self.send_error(403)

    do_HEAD = do_PUT = do_GET

    def log_message(self, *_):
        pass


def test_missing_add_on_names_the_line_that_installs_it(packages):
    with http.server.HTTPServer(("127.0.0.1", 0), _Forbidding) as store:
        store.signatures = []
        threading.Thread(target=store.serve_forever, daemon=True).start()
        variables = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{store.server_port}",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        sync = ["sync", "--to", "parquet:s3://bucket/lake", *ONE_ROW]

        missing = run(*sync, **variables)
        assert missing.returncode != 0
        assert "pip install 'lockstep-sync[cloud]'" in missing.stdout + missing.stderr

        # A prefix keeps the add-on away from the other tests.
        pip = [sys.executable, "-m", "pip", "install", "--no-index", "--find-links", packages]
        subprocess.run([*pip, "--prefix", "more", "lockstep-sync[cloud]"], check=True)
        [add_ons] = Path("more").rglob("lockstep_addons")
        run(*sync, **variables, PYTHONPATH=str(add_ons.parent))
        store.shutdown()
    assert store.signatures[0].startswith("AWS4-HMAC-SHA256 Credential=dummy/")


@pytest.mark.parametrize("name", ["bigquery", "snowflake"])
def test_large_add_on_is_an_extra(packages, name):
    assert not [file for file in metadata.files("lockstep-sync") if f"/{name}/" in str(file)]

    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--find-links", packages]
    subprocess.run([*pip, "--prefix", "more", f"lockstep-sync[{name}]"], check=True)

    assert list(Path("more").rglob(f"lockstep_addons/*/{name}/lockstep-{name}-*.jar"))


def test_wheel_fits_pypi_and_lists_its_files(packages):
    [path] = packages.glob("lockstep_sync-*.whl")
    assert path.stat().st_size < 100_000_000
    assert not path.name.endswith("-any.whl")

    installed = metadata.distribution("lockstep-sync")
    recorded = {str(file): file for file in installed.files}
    with zipfile.ZipFile(path) as wheel:
        assert set(wheel.namelist()) <= set(recorded)
    java = recorded["lockstep/_home/runtime/bin/java"]
    digest = hashlib.sha256(java.read_binary()).digest()
    assert java.hash.value == base64.urlsafe_b64encode(digest).rstrip(b"=").decode()
    assert "lockstep/py.typed" in recorded


def test_every_wheel_carries_the_notices(packages):
    wheels = list(packages.glob("*.whl"))
    assert len(wheels) > 1
    for path in wheels:
        with zipfile.ZipFile(path) as wheel:
            notices = {name.partition(".dist-info/licenses/")[2] for name in wheel.namelist()}
        assert notices >= {
            "LICENSE",
            "THIRD-PARTY.txt",
            "licences/NATIVE-LIBRARIES.txt",
            "licences/SNOWFLAKE.txt",
            "licences/SOURCE-CODE.txt",
        }
    installed = map(str, metadata.distribution("lockstep-sync").files)
    assert "lockstep/_home/runtime/legal/java.base/ASSEMBLY_EXCEPTION" in installed
