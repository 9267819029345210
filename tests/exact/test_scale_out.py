import gc
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from unittest.mock import Mock

import pytest
from helpers import run

import threshlogic as tl
from threshlogic.api import catalogue as catalogue_module
from threshlogic.solvers.executor import Workers


def test_a_killed_run_resumes(tmp_path, monkeypatch):
    parts, searched = tmp_path / "parts", []
    whole = tl.catalogue(3, resume=parts)
    lines = parts.read_bytes().splitlines(keepends=True)
    parts.write_bytes(b"".join(lines[:10]) + lines[10][:20])
    search = catalogue_module._search_functions
    monkeypatch.setattr(catalogue_module, "_search_functions", lambda *a: searched.extend(a[1]) or search(*a))
    for _ in range(2):
        assert tl.catalogue(3, resume=parts).entries == whole.entries
        assert len(searched) == 14 - 9


def test_a_census_is_shared_out_and_resumes(tmp_path):
    parts, whole = tmp_path / "parts", list(tl.census(6).neurons())
    tl.census(6, resume=parts)
    lines = parts.read_bytes().splitlines(keepends=True)
    parts.write_bytes(b"".join(lines[:-3]))
    with ThreadPoolExecutor(2) as pool:
        pool.submit = Mock(wraps=pool.submit)
        assert list(tl.census(6, scheduler=pool, resume=parts).neurons()) == whole
    assert pool.submit.call_count == 3


def test_another_file_is_not_taken_for_parts(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(tl.InputError, match="not a file of finished parts"):
        tl.catalogue(2, resume=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_the_command_keeps_parts_until_it_is_done(tmp_path):
    assert run("catalogue", 3, "-o", tmp_path / "c.json", "--time-limit", 0).exit_code == 3
    assert [file.name for file in tmp_path.iterdir()] == ["c.json.parts"]
    assert run("catalogue", 3, "-o", tmp_path / "c.json", "--jobs", 2).exit_code == 0
    assert [file.name for file in tmp_path.iterdir()] == ["c.json"]
    assert json.loads((tmp_path / "c.json").read_text()) == [e.as_json() for e in tl.catalogue(3).entries]


def test_workers_end_in_the_midst_of_sending_and_of_working():
    script = """
import time
from threshlogic.solvers.executor import Workers
with Workers(2) as workers:
    next(workers.run(bytes, [(key, (20_000_000,)) for key in range(9)]))
with Workers(2) as workers:
    next(workers.run(time.sleep, [(seconds, (seconds,)) for seconds in (3600, 0)]))
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_batch(tmp_path):
    files = {name: tmp_path / f"{name}.truth" for name in ("xor", "maj", "bad")}
    for file, text in zip(files.values(), ("0110", "11101000", "011")):
        file.write_text(text + "\n")
    words = "batch", *files.values(), "-o", tmp_path / "out", "--json"

    def resumed(*more):
        answer = run(*words, "--jobs", 1, *more)
        return answer.exit_code, [line["resumed"] for line in json.loads(answer.stdout)["files"]]

    assert resumed("--jobs", 2) == (2, [False, False, False])
    assert tl.verify(tmp_path / "out/xor.json", files["xor"]).verdict == "equivalent"
    files["bad"].write_text("0111\n")
    (tmp_path / "out/maj.json").write_text("damaged")
    assert resumed() == (0, [True, False, False])
    assert resumed() == (0, [True, True, True])
    assert resumed("--max-depth", 1) == (1, [False, False, False])
    with pytest.raises(tl.InputError, match="would replace the source"):
        tl.batch(files.values(), tmp_path, to="truth")
    with pytest.raises(tl.InputError, match="would replace that of"):
        tl.batch([files["xor"], tmp_path / "xor.blif"], tmp_path / "out")


def test_a_dask_cluster_survives_the_death_of_a_worker(tmp_path):
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "protocol": "tcp", "processes": False, "dashboard_address": None}
    with ExitStack() as stack:
        dashboard = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        cluster = stack.enter_context(
            LocalCluster(n_workers=1, threads_per_worker=1, **local, scheduler_kwargs=dashboard)
        )
        client = stack.enter_context(Client(cluster, set_as_default=False))
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += [
            "--host",
            "127.0.0.1",
            "--nthreads",
            "1",
            "--no-nanny",
            "--no-dashboard",
            "--name",
            "doomed",
        ]
        command += ["--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path]
        doomed = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        stack.callback(doomed.kill)
        client.wait_for_workers(2, timeout=60)
        doomed.send_signal(signal.SIGSTOP)  # it is given parts, and still holds them when it dies

        def kill(activity, done):
            if done and doomed.poll() is None:
                assert client.processing(["doomed"]).popitem()[1]
                doomed.kill()
                doomed.wait()

        found = tl.catalogue(3, sample=60, scheduler=cluster.scheduler_address, progress=kill)
        assert doomed.returncode == -signal.SIGKILL
    assert found.complete
    assert found.entries == tl.catalogue(3, sample=60).entries


def test_workers_collect_garbage_as_their_parent_does():
    usual = gc.get_threshold()
    gc.set_threshold(123_456, *usual[1:])
    try:
        with Workers(2) as workers:
            assert dict(workers.run(gc.get_threshold, [("part", ())]))["part"][0] == 123_456
    finally:
        gc.set_threshold(*usual)
