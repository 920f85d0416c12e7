"""Full disks, kills, rival processes and missing networks."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and signals")

COMMIT = "a" * 40
FETCH = """
from spacy_ecrf.nn.hub import find_file
print(find_file("some/base", "model.safetensors", "a" * 40).stat().st_size)
"""
# Each failure happens in a child, which forks after the imports.
FAIL_THEN_RUN = """
import os, resource, signal, sys
from pathlib import Path
from spacy_ecrf.cli import app
import spacy_ecrf.corpus.exporting, spacy_ecrf.distillation.distill, torch._dynamo

def run(size_limit=None, on_limit=None):
    if (child := os.fork()) == 0:
        if size_limit:
            signal.signal(signal.SIGXFSZ, on_limit)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, size_limit))
        os._exit(app(sys.argv[1:], standalone_mode=False) or 0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

def files():
    paths = (p for p in Path().rglob("*") if p.is_file() and ".partial-" not in str(p))
    return {path: path.read_bytes() for path in paths}

assert run() == 0
with open("lines.txt", "a") as lines:
    lines.write("to [Paris](town)\\n")
before = files()
assert run(300, signal.SIG_IGN) == 1 and files() == before and not list(Path().glob(".partial-*"))
assert run(300, signal.SIG_DFL) == -signal.SIGXFSZ and files() == before
assert run() == 0 and files() != before
"""


@pytest.mark.parametrize("command", ["convert", "distill"])
def test_a_full_disk_or_a_kill_leaves_earlier_files_whole(command, tiny_model, tmp_path):
    lines = (f"[{n}](seats) seats to [Oslo](city)\n" for n in range(120))
    (tmp_path / "lines.txt").write_text("".join(lines))
    (tmp_path / "slots.json").write_text('{"city": "city of arrival"}')
    options = {
        "convert": "train.spacy --dev dev.spacy",
        "distill": f"fast --schema slots.json --steps 2 --model {tiny_model}",
    }
    arguments = [sys.executable, "-c", FAIL_THEN_RUN, command, "lines.txt"]
    done = subprocess.run(
        arguments + options[command].split(), cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "File too large" in done.stderr and "Traceback" not in done.stderr


@pytest.fixture
def hub(tiny_base, tmp_path):
    """A function that starts Python, with an empty cache, against a local stand-in for the hub."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            data = (tiny_base / self.path.rpartition("/")[2]).read_bytes()
            # Older clients resume a download that was cut short.
            start = int(self.headers.get("Range", "0").removeprefix("bytes=").rstrip("-"))
            self.send_response(206 if start else 200)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data) - start))
            self.end_headers()
            return data[start:]

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def start(*arguments, home=tmp_path / "home"):
        own = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        own |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
        own |= {"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, *map(str, arguments)], env=own, **pipes)

    start.server = server
    yield start
    server.shutdown()
    server.server_close()


def test_the_cache_survives_a_kill_and_two_processes_that_fill_it(hub, tiny_base):
    limit = "import resource as r, signal as s; s.signal(s.SIGXFSZ, s.SIG_DFL)\n"
    limit += "r.setrlimit(r.RLIMIT_CORE, (0, 0)); r.setrlimit(r.RLIMIT_FSIZE, (9000, 9000))"
    assert hub("-B", "-c", limit + FETCH).wait() < 0
    rivals = [hub("-c", FETCH) for _ in range(2)]
    size = (tiny_base / "model.safetensors").stat().st_size
    assert [int(rival.communicate()[0]) for rival in rivals] == [size, size]


def test_a_home_folder_that_cannot_be_written_works(hub, tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    manifest = json.loads((model / "model.json").read_text())
    (model / "model.json").write_text(json.dumps(manifest | {"base": "a/b", "revision": COMMIT}))
    # Not even root can write there.
    home = Path("/proc/no-home")
    output, errors = hub("-m", "spacy_ecrf", "tag", "--model", model, home=home).communicate()
    assert output and json.loads(output)["spans"] and "Set HF_HOME" in errors, errors


def test_with_no_network_the_first_run_says_what_to_do_and_does_not_retry(hub):
    hub.server.shutdown()
    hub.server.server_close()
    _, errors = hub("-c", FETCH).communicate()
    assert "connect to the network once" in errors and "Retrying" not in errors
