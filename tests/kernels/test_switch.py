"""When a loop that is not cached gets compiled."""

import importlib.util
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import scorecheck
from scorecheck import metrics
from scorecheck.kernels import compiled, switch, threads
from scorecheck.kernels.compiled import bins, hashing, lookup, ordering, pairing, screening, sparse

SECOND = 10**9


@pytest.fixture
def new_process(monkeypatch):
    def start():
        for name in ("_may_compile", "_is_lacking", "_is_marked"):
            monkeypatch.setattr(switch, name, False)
        for name, value in {"_forgone": 0.0, "_forgone_when_lacking": 0.0, "_cache": None}.items():
            monkeypatch.setattr(switch, name, value)

    start()
    return start


@pytest.fixture
def load(tmp_path, monkeypatch, new_process):
    """Starts afresh with a loop whose cache is its own. Its caller says which route it took."""
    monkeypatch.setattr(compiled.numba.config, "CACHE_DIR", "")
    (path := tmp_path / "loop.py").write_text("def route():\n    return 1\n")

    def start():
        new_process()
        spec = importlib.util.spec_from_file_location(f"{compiled.__name__}.loop", path)
        monkeypatch.setitem(sys.modules, spec.name, module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        loop = compiled.kernel(module.route)

        def call(seconds):
            if switch.use_compiled(seconds * SECOND, 1):
                with switch.if_at_hand():
                    threads.run_all([int, loop])
                    return "compiled"
            return "numpy"

        return call

    return start


def test_no_single_call_compiles_however_large(load):
    assert [load()(1000) for _ in range(5)] == ["numpy"] * 5


def test_a_process_compiles_once_it_has_lost_as_much_and_the_next_loads_at_once(load):
    call = load()
    assert [call(3) for _ in range(5)] == ["numpy"] * 3 + ["compiled"] * 2
    assert load()(3) == "compiled"


def test_the_third_process_to_make_a_report_compiles(load):
    routes = []
    for _ in range(4):
        call = load()
        with switch.reporting():
            routes.append(call(2))
    assert routes == ["numpy", "numpy", "compiled", "compiled"]


def test_an_interrupt_is_not_taken_for_a_missing_loop():
    with pytest.raises(KeyboardInterrupt), switch.if_at_hand():
        raise KeyboardInterrupt


def test_other_peoples_functions_compile(new_process):
    with switch.if_at_hand():
        compiled.numba.njit(lambda: 1)()
    assert not switch._is_lacking


def test_every_loop_gives_way_to_its_twin(new_process, monkeypatch):
    rng = np.random.default_rng(0)
    p = rng.random(120_000)
    y, w = (rng.random(len(p)) < p).astype(np.int64), rng.random(len(p))

    def figures():
        some = {"y": y[:20_000], "p": p[:20_000], "id": np.arange(20_000) // 2}
        clustered = scorecheck.evaluate("y", "p", data=some, cluster="id")
        found = [scorecheck.evaluate(y, p).auc(), clustered.auc(), clustered.average_precision()]
        bare = [metrics.roc_auc_score(y, p), metrics.roc_auc_score(y, p, sample_weight=w)]
        return [*bare, *(e.value for e in found), *(e.low for e in found)]

    with switch.forced(compiled=False):
        expected = figures()
    asked = set()

    def missing(name):
        def loop(*_):
            asked.add(name)
            try:
                switch.before_compiling(None)
            finally:
                switch._is_lacking = False  # so that the next loop is tried too
            pytest.fail(f"{name} would be compiled")

        return loop

    for module in (bins, hashing, lookup, ordering, pairing, screening, sparse):
        for name, each in vars(module).items():
            if hasattr(each, "py_func"):
                monkeypatch.setattr(module, name, missing(name))
    switch.foresee(SECOND)
    assert_allclose(figures(), expected, rtol=1e-12)
    assert {"mark", "build_table", "pick_keys", "checksum"} <= asked
