import os
import re
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest

from sitesmith.parallel import start_workers


def test_results_come_in_order_and_tasks_are_drawn_lazily():
    drawn = []
    tasks = (drawn.append(task) or task for task in range(1000))
    with start_workers(3) as workers:
        results = workers.map(pow, tasks, 2)
        assert [next(results) for _ in range(5)] == [0, 1, 4, 9, 16]
        assert len(drawn) < 30
        assert list(workers.map_in_batches(pow, range(100), 2)) == [task**2 for task in range(100)]


def test_threads_really_run_side_by_side():
    barrier = threading.Barrier(2, timeout=20)
    with start_workers(2) as workers:
        assert sorted(workers.map(lambda _: barrier.wait(), range(2))) == [0, 1]


def test_saved_tasks_survive_a_failure_and_follow_their_inputs(tmp_path):
    ran, broken = [], {2}

    def scaled(task, factor):
        if task in broken:
            raise ValueError("task failed")
        ran.append(task)
        return {"value": np.array(task * factor)}

    def values(factor):
        with start_workers(1) as workers:
            return [int(result["value"]) for result in workers.map_saved(scaled, range(4), factor, folder=tmp_path)]

    with pytest.raises(ValueError, match="task failed"):
        values(10)
    broken.clear()
    assert (values(10), ran) == ([0, 10, 20, 30], [0, 1, 2, 3])
    assert values(5) == [0, 5, 10, 15]


def test_a_failure_loses_nothing_that_other_workers_finished(tmp_path):
    with start_workers(2) as workers, pytest.raises(ZeroDivisionError):
        list(workers.map_saved(lambda task: {"value": np.array(1 / task)}, range(4), folder=tmp_path))
    assert len(list(tmp_path.iterdir())) == 3


ON_RAY = """
import sys, sitesmith
sites, genome, folder = sys.argv[1:]
for ray in (None, "local"):
    model, options = f"{folder}/{ray}.model", {"ray": ray, "threads": 2}
    sitesmith.train_sites(sites, genome, method="svmr-pmm-fs", runs=2, negative_count=300, output=model, **options)
    sitesmith.scan(model, genome, consensus=2, chunk_size=30_000, output=f"{folder}/{ray}.tsv", **options)
"""


def test_a_local_ray_gives_the_same_hits_and_stays_on_loopback(planted, tmp_path):
    """Traced inside a network namespace of its own, where nothing can leave the machine."""
    sealed = ["unshare", *["-r"] * bool(os.geteuid()), "-n", "-p", "-f", "--mount-proc", "--kill-child"]
    sealed += ["sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    if (
        not all(map(shutil.which, ["unshare", "ip", "strace"]))
        or subprocess.run([*sealed, "true"], check=False).returncode
    ):
        pytest.skip("needs unshare, ip and strace, and leave to make a network namespace")
    trace, home = tmp_path / "trace", tmp_path / "home"
    home.mkdir()
    traced = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,bind", "-o", trace]
    script = [sys.executable, "-c", ON_RAY, planted.sites, planted.genome, tmp_path]
    subprocess.run([*sealed, *traced, *script], check=True, timeout=900, env=os.environ | {"HOME": str(home)})

    for suffix in ("model", "tsv"):
        assert (tmp_path / f"local.{suffix}").read_bytes() == (tmp_path / f"None.{suffix}").read_bytes()
    assert len((tmp_path / "local.tsv").read_text().splitlines()) > 24
    addresses = set(re.findall(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', trace.read_text()))
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not list(home.glob("*ray*"))


DIGEST = """
import sys, joblib, numpy as np, helpers, sitesmith
from sitesmith.svm.gaps import squared_distances
from sitesmith.svm.solver import Solver
rng, positive = np.random.default_rng(0), np.arange(600) < 100
distances = squared_distances(rng.normal(size=(600, 60)) + 0.15 * positive[:, None])
solution = Solver(distances, positive, np.ones(600, bool), 2.0**-14).solve(2.0**17, 2.0**17)
hits = sitesmith.scan([helpers.random_rbf(rng), *sitesmith.train_sites(*sys.argv[1:])], sys.argv[2])
print(joblib.hash(solution), joblib.hash(hits.to_dict("list")))
"""


def test_freshly_compiled_kernels_give_the_same_bits_as_cached_ones(planted, tmp_path):
    """A new worker compiles what another machine has cached."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": os.path.dirname(__file__)}
    script = [sys.executable, "-c", DIGEST, planted.sites, planted.genome]
    assert subprocess.check_output(script, env=environment) == subprocess.check_output(script, env=environment)
