"""A real Dask scheduler and two workers, all on 127.0.0.1."""

import json
import socket

import psutil
import pytest

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(bench):
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with distributed.LocalCluster(n_workers=0, **local) as cluster:
        options = ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        options += ["--dashboard-address", "127.0.0.1:0", "--local-directory", str(bench.root / "dask")]
        address = cluster.scheduler_address
        workers = [bench.spawn("distributed.cli.dask_worker", address, *options) for _ in range(2)]
        bench.wait_for(lambda: len(cluster.scheduler.workers) == 2)
        yield address, [psutil.Process(worker.pid) for worker in workers]


@pytest.mark.slow
def test_a_cluster_outlasts_a_killed_worker_and_stops_for_a_killed_study(bench, server, cluster):
    address, workers = cluster
    model = server.entry(max_connections=1)
    bench.write(json.dumps({"models": [model], "guides": ["ao", "aot"], "count": 4, "budget": 1}))
    server.allowed = 6  # two calls to an episode
    study = bench.start("--scheduler", address)
    bench.wait_for(lambda: server.held == 2 and len(bench.finished()) >= 2)
    finished, orphans = bench.finished(), bench.workers_of(workers[0])
    workers[0].kill()
    bench.wait_until_gone(orphans)
    server.open()
    output = study.communicate(timeout=300)[0]
    assert study.returncode == 0, output
    assert finished < bench.finished()
    assert [(log.status, log.results.completed_samples) for log in bench.headers()] == [("success", 4)] * 2
    assert server.episodes_begun() <= 8 + 1, "only the episode in flight starts again"

    with type(server)() as slow:
        slow.allowed = 0
        bench.write(json.dumps({"models": [slow.entry("n")], "guides": "ao", "count": 1}))
        study = bench.start("--scheduler", address)
        running = bench.wait_for(lambda: bench.workers_of(workers[1]))
        study.kill()
        bench.wait_until_gone(running)
        slow.open()


def test_a_scheduler_that_does_not_answer_is_named(bench, monkeypatch):
    monkeypatch.setattr("inquiry_eval.study.running.cluster._CONNECT_SECONDS", 0.2)
    bench.write("models: inquiry/ideal\nguides: ao\ncount: 1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert f"No Dask scheduler answers at {address}" in bench.run("--scheduler", address, status=1)
