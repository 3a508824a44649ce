"""Real processes that hang, crash and are killed."""

import os
import signal
import threading
import time

import psutil
import pytest
from searching import X, bowl, eventually, formula, python, run, search, trials_of, unruly, y

from lalite import SearchError
from lalite.ops import StandardScaler
from lalite.schemas import Enum, Float
from lalite.search.schedule import Backlog, Job
from lalite.search.workers.limits import Crashed
from lalite.search.workers.pool import map_over

slow = pytest.mark.slow


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def workers_of(process):
    """Its descendants, less the helpers that the standard library keeps for a whole program."""
    found = [each for each in process.children(recursive=True) if not is_gone(each)]
    helpers = ("resource_tracker", "forkserver")
    return [each for each in found if not any(h in " ".join(each.cmdline()) for h in helpers)]


@pytest.fixture(autouse=True)
def no_process_outlives_the_search():
    before = workers_of(psutil.Process())
    yield
    assert set(workers_of(psutil.Process())) <= set(before)


def test_a_crash_or_a_hang_costs_its_own_trial_alone():
    planned = unruly("segfault") | unruly("hold the lock") | unruly("warn", value=Enum([1, 2]))
    with pytest.warns(UserWarning, match="mind the gap"):
        fitted = run("GridSearch", planned, max_eval_time=3)
    table = fitted.summary()
    assert list(table.status) == ["crashed", "timeout", "ok", "ok"]
    assert "SIGSEGV" in table.error[0]
    assert fitted.warnings_ == {"UserWarning: mind the gap": 3}
    assert fitted.best_estimator_.value == fitted.score(X, y) == 2


@slow
@pytest.mark.parametrize(
    ("act", "status", "error"),
    [
        ("segfault", "crashed", "SIGSEGV"),
        ("exit", "crashed", "code 3"),
        ("eat memory", "crashed", "memory runs out"),
        ("ask for too much", "failed", "MemoryError"),
        ("sleep", "timeout", "time limit"),
        ("wait for a child", "timeout", "time limit"),
    ],
)
def test_other_workers_go_on(act, status, error):
    planned = unruly(act) | formula(pause=0.2, n=Enum([1, 2, 3, 4]))
    table = run("GridSearch", planned, n_jobs=2, max_eval_time=5).summary()
    assert list(table.status) == [status, "ok", "ok", "ok", "ok"]
    assert error in table.error[0]


@slow
def test_a_perfect_first_fold_does_not_save_a_trial_that_times_out():
    folds = [(range(4), range(4, 10)), (range(6), range(6, 10))]
    planned = unruly("sleep", value=1.0, rows=5) | unruly(value=0.5)
    fitted = run("GridSearch", planned, cv=[tuple(map(list, f)) for f in folds], max_eval_time=2)
    assert list(fitted.summary().status) == ["timeout", "ok"]
    assert fitted.best_score_ == 0.5


@slow
@pytest.mark.parametrize("kind", ["Hyperopt", "GridSearch"])
def test_an_option_that_sleeps_leaves_time_for_the_others(kind):
    planned = unruly("sleep", value=Float(1.0, 2.0)) | bowl()
    started = time.monotonic()
    fitted = run(kind, planned, max_opt_time=10)
    assert time.monotonic() - started < 12
    assert fitted.summary().status[0] == "timeout"
    assert fitted.summary().seconds[0] < 5
    assert fitted.best_estimator_.rows_ == len(X)


@slow
def test_the_time_limit_covers_the_refit():
    started = time.monotonic()
    fitted = run("RandomSearch", bowl(pause=1.0), max_opt_time=15)
    assert time.monotonic() - started < 17
    assert fitted.best_estimator_.rows_ == len(X)


@slow
def test_a_refit_that_hangs_is_stopped_and_the_trials_are_kept():
    stopped = search("RandomSearch", unruly("sleep", rows=len(X)), max_opt_time=10)
    started = time.monotonic()
    with pytest.raises(SearchError, match="could not be trained on all the rows"):
        stopped.fit(X, y)
    assert time.monotonic() - started < 12
    assert stopped.best_score_ == 1


def test_a_limit_too_short_for_any_trial_says_so():
    with pytest.raises(SearchError, match=r"(?s)No trial ended in time.*raise max_opt_time"):
        run("RandomSearch", unruly("sleep"), max_opt_time=0.2)


def test_workers_share_the_cores_and_give_the_trials_of_one_process(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    frozen = StandardScaler().fit(X).freeze_trained()
    planned = frozen >> (bowl() | unruly(value=5.0))
    fitted = run("RandomSearch", planned, n_jobs=2, racing=False, max_evals=12)
    assert trials_of(fitted) == trials_of(run("RandomSearch", planned, racing=False, max_evals=12))
    assert 1 <= int(fitted.best_estimator_[-1].threads_) <= max(1, os.cpu_count() // 2)


def test_what_cannot_be_pickled_is_named():
    lock = threading.Lock()
    with pytest.raises(SearchError, match="cannot be sent to a worker"):
        run("RandomSearch", bowl(), n_jobs=2, scoring=lambda *_: float(lock.locked()))


def test_a_family_stays_in_one_slot_which_gets_notice_of_it():
    backlog = Backlog(slots=2)
    for number, family in enumerate("abab"):
        backlog.add(Job(number, {}, f"tree {number}", None, {}), family)
    taken = [backlog.take(slot) for slot in (0, 1, 1, 0)]
    assert [job.number for job, _ in taken] == [0, 1, 3, 2]
    assert [notice for _, notice in taken] == [["tree 0", "tree 2"], ["tree 1", "tree 3"], [], []]
    assert backlog.take(0) is None


@slow
def test_mapped_work_keeps_its_order_and_survives_a_crash():
    def square(number):
        return os._exit(1) if number == 2 else 36 // number

    first, crash, *rest = map_over(square, [1, 2, 3, 4], n_jobs=2)
    assert (first, type(crash), rest) == (36, Crashed, [12, 9])
    with pytest.raises(ZeroDivisionError):
        list(map_over(square, [0], n_jobs=2))


@slow
def test_a_script_with_no_guard_and_its_own_class(tmp_path):
    (script := tmp_path / "script.py").write_text("""
from searching import *
from sklearn.ensemble import HistGradientBoostingRegressor
HistGradientBoostingRegressor(max_iter=2).fit(X, y)  # so that OpenMP has started
class Mine(RegressorMixin, BaseEstimator):
    def __init__(self, level=0.0):
        self.level = level
    def fit(self, X, y):
        self.pid_ = os.getpid()
        return self
    def predict(self, X):
        return np.full(len(X), self.level)
print("once")
best = run("GridSearch", make_operator(Mine)(level=Float(0.0, 9.0)), n_jobs=2).best_estimator_
print(best.level, best.pid_ != os.getpid())
""")
    assert python(script).communicate()[0] == "once\n4.5 True\n"


def stuck_search(tmp_path, act, n_jobs):
    """A search in another process, whose second trial has begun to hang."""
    note = tmp_path / "note"
    code = f"""
from searching import *
signal.signal(signal.SIGINT, signal.default_int_handler)
planned = unruly(value=0.5) | unruly({act!r}, note={str(note)!r})
stopped = search("GridSearch", planned, n_jobs={n_jobs}, journal={str(tmp_path / "run.jsonl")!r})
try:
    stopped.fit(X, y)
except KeyboardInterrupt:
    print(list(stopped.summary().status), stopped.best_score_, flush=True)
"""
    process = python(code, start_new_session=True, stderr=-1)
    eventually(lambda: note.exists() and (tmp_path / "run.jsonl").read_text().count("\n") == 2)
    time.sleep(0.5)
    return process, workers_of(psutil.Process(process.pid))


@slow
@pytest.mark.parametrize(("act", "n_jobs"), [("sleep", 1), ("hold the lock", 2)])
def test_ctrl_c_stops_at_once_and_keeps_the_trials(tmp_path, act, n_jobs):
    process, workers = stuck_search(tmp_path, act, n_jobs)
    started = time.monotonic()
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    assert process.stdout.readline() == "['ok'] 0.5\n"
    assert time.monotonic() - started < 2
    assert all(map(is_gone, workers))
    assert process.communicate() == ("", "")


@slow
@pytest.mark.parametrize("act", ["hold the lock", "wait for a child"])
def test_a_killed_search_takes_its_workers_with_it(tmp_path, act):
    process, workers = stuck_search(tmp_path, act, n_jobs=2)
    assert len(workers) >= 4
    process.kill()
    eventually(lambda: all(map(is_gone, workers)), seconds=10)
    assert process.communicate() == ("", "")
