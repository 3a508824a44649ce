"""Searches on a Dask cluster of processes on this machine."""

import os
import pickle
import signal
import threading
import time

import psutil
import pytest
from searching import X, bowl, eventually, run, search, trials_of, unruly, y
from sklearn.base import clone

from lalite import ConfigurationError
from lalite.search.journal import read
from lalite.search.workers.pool import map_over

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def shared_client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        yield client


def trial_processes(client):
    hosts = map(psutil.Process, client.run(os.getpid).values())
    children = (child for host in hosts for child in host.children())
    return [child for child in children if "popen_loky" in " ".join(child.cmdline())]


@pytest.fixture
def client(shared_client):
    shared_client.wait_for_workers(2)
    yield shared_client
    assert trial_processes(shared_client) == []


def test_a_cluster_runs_the_same_search_with_the_data_sent_once(client):
    def scatters():
        return sum(event[1].get("action") == "scatter" for event in client.get_events(client.id))

    before, on_cluster = scatters(), search("Hyperopt", bowl(), max_evals=30, client=client)
    assert clone(on_cluster).client is client
    on_cluster.fit(X, y)
    assert scatters() == before + 1
    assert trials_of(on_cluster) == trials_of(run("Hyperopt", bowl(), max_evals=30, n_jobs=2))
    assert pickle.loads(pickle.dumps(on_cluster)).best_estimator_.pid_ != os.getpid()


def test_a_hang_and_a_crash_leave_the_cluster_as_it_was(client):
    hosts = client.run(os.getpid)
    planned = unruly("hold the lock") | unruly("segfault") | unruly()
    table = run("GridSearch", planned, client=client, max_eval_time=3).summary()
    assert list(table.status) == ["timeout", "crashed", "ok"]
    assert client.run(os.getpid) == hosts


def test_the_time_limit_holds(client):
    started = time.monotonic()
    fitted = run("Hyperopt", bowl() | unruly("sleep"), client=client, max_opt_time=15)
    assert time.monotonic() - started < 17
    assert fitted.best_estimator_.rows_ == len(X)


@pytest.mark.parametrize("victims", [1, 2])
def test_a_killed_dask_worker_costs_no_trial(client, tmp_path, victims):
    (path := tmp_path / "run.jsonl").touch()
    hosts = list(client.run(os.getpid).values())[:victims]

    def kill_midway():
        eventually(lambda: len(read(path)[1]) >= 5)
        for host in hosts:
            os.kill(host, signal.SIGKILL)

    options = {"max_evals": 30, "racing": False}
    (killer := threading.Thread(target=kill_midway)).start()
    fitted = run("RandomSearch", bowl(pause=0.1), client=client, journal=path, **options)
    killer.join()
    assert not any(map(psutil.pid_exists, hosts))
    assert trials_of(fitted) == trials_of(run("RandomSearch", bowl(pause=0.1), **options))


def test_work_is_mapped_over_a_cluster(client):
    assert list(map_over(abs, range(0, -9, -1), client=client)) == list(range(9))


def test_something_else_is_no_client():
    with pytest.raises(ConfigurationError, match=r"client must be a dask\.distributed\.Client"):
        run("RandomSearch", bowl(), client="a cluster")
