"""How a command ends: its status, its one line, and what it leaves behind."""

import json
import os
import signal
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from scorecheck import Calibrator
from scorecheck.cli.app import SUMMARIES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and signals")

COLUMNS = ("--label", "y", "--score", "s")
ROWS = "y,s\n" + "".join(f"{int(n % 7 == 0)},{n / 100}\n" for n in range(1, 100))
# The real start and end of a command, around other work.
STAND_IN = """
import os, signal, sys, tempfile, time, types
from scorecheck.cli import main
from scorecheck.system.output import whole_file

def run_command(arguments):
    with whole_file("out.txt") as draft, tempfile.TemporaryDirectory():
        draft.write_text("half")
        {work}
    return 0

sys.modules["scorecheck.cli.app"] = types.SimpleNamespace(run_command=run_command)
sys.exit(main({arguments}))
"""
WAIT = "print(os.getpid()); time.sleep(60)"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, which is the temporary one too."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def left():
    return sorted(each.name for each in Path().iterdir())


def start(*arguments, limits=(), ignored=(), closed=(), **streams):
    def prepare():
        import resource

        for name, size in {"CORE": 0, **dict(limits)}.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (size, size))
        for each in (signal.SIGINT, signal.SIGHUP):  # a shell's & ignores them
            signal.signal(each, signal.SIG_IGN if each in ignored else signal.SIG_DFL)
        for each in closed:
            os.close(each)

    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.Popen([sys.executable, *arguments], text=True, preexec_fn=prepare, **streams)


def command(*arguments, **how):
    return start("-m", "scorecheck", *arguments, **how)


def stand_in(work, arguments=None, **how):
    return start("-c", STAND_IN.format(work=work, arguments=arguments), **how)


def ending(process):
    try:
        err = process.communicate(timeout=120)[1]
    finally:
        process.kill()
    return process.returncode, err


def assert_one_line(process, status, words):
    found, err = ending(process)
    assert (found, err.count("\n")) == (status, 1), err
    assert err.startswith("scorecheck: ")
    assert words in err


@pytest.mark.parametrize("arguments", [None, []], ids=["supervised", "called"])
@pytest.mark.parametrize(
    ("number", "words"),
    [(signal.SIGINT, "interrupted"), (signal.SIGTERM, "SIGTERM"), (signal.SIGHUP, "SIGHUP")],
)
def test_a_signal_leaves_nothing(number, words, arguments):
    process = stand_in(WAIT, arguments)
    process.stdout.readline()
    assert len(left()) == 2
    process.send_signal(number)
    assert_one_line(process, 128 + number, words)
    assert left() == []


def test_ctrl_c_reaches_both_processes_and_gives_one_line():
    process = stand_in(WAIT, process_group=0)
    process.stdout.readline()
    os.killpg(process.pid, signal.SIGINT)
    assert_one_line(process, 130, "interrupted")
    assert left() == []


def test_killing_the_supervisor_ends_the_work():
    process = stand_in(WAIT)
    process.stdout.readline()
    process.kill()
    assert ending(process) == (-signal.SIGKILL, "")  # the pipes close only when both have gone
    assert left() == []


def test_an_ignored_signal_stays_ignored():
    work = "print(); sys.stdin.read()"
    process = stand_in(work, ignored=[signal.SIGHUP], stdin=subprocess.PIPE)
    process.stdout.readline()
    process.send_signal(signal.SIGHUP)
    assert (ending(process), left()) == ((0, ""), ["out.txt"])


def test_a_copy_of_standard_input_goes_with_the_process():
    process = command("report", "-", *COLUMNS, stdin=subprocess.PIPE)
    process.stdin.write(ROWS * 500)  # more than a pipe holds, so the copying has begun
    process.stdin.flush()
    assert [each.is_dir() for each in Path().rglob("*")] == [True]  # the copy has no name
    process.terminate()
    assert_one_line(process, 143, "SIGTERM")
    assert left() == []


def test_ctrl_c_while_the_parser_loads():
    script = """
import os, sys
sys.addaudithook(lambda event, given: event == "import" and given[0] == {!r} and os.kill(
    os.getpid(), 2))
from scorecheck.cli import main
sys.exit(main())
"""
    for module in ("scorecheck.cli.streams", "cyclopts"):
        assert_one_line(start("-c", script.format(module), "--help"), 130, "interrupted")


@pytest.mark.parametrize(
    "work",
    [
        "bytearray(1 << 60)",
        "import warnings; warnings.warn('a binary is missing'); bytearray(1 << 60)",
        "raise ImportError('libblas.so: failed to map segment from shared object')",
        'raise RuntimeError("can\'t start new thread")',
        "os.write(2, b'memory allocation of 8 bytes failed\\nnote: ...\\n'); os.abort()",
        "os.write(2, b'OpenBLAS error: Memory allocation still failed\\n'); os._exit(1)",
        "os.kill(os.getpid(), signal.SIGKILL)",
    ],
)
def test_each_way_to_run_out_of_memory(work):
    assert_one_line(stand_in(work), 2, "--memory-limit")
    assert left() == []


def test_polars_aborts_when_it_is_refused_memory():
    work = "import polars; polars.int_range(1 << 40, eager=True)"
    assert_one_line(stand_in(work, limits={"DATA": 2 << 30}), 2, "Memory ran out")
    assert left() == []


@pytest.mark.parametrize(
    ("work", "shown"),
    [
        ("1 / 0", "Traceback"),
        ("raise BaseException('a panic')", "a panic"),
        ("sys.exit(1)", "SystemExit"),
        ("os._exit(1)", "status 1"),
        ("os.write(2, b'last words'); os.abort()", "last words"),
    ],
)
def test_a_fault_is_not_a_failed_gate(work, shown):
    status, err = ending(stand_in(work))
    assert (status, left()) == (3, [])
    assert shown in err


def test_a_warning_is_shown_if_nothing_is_refused():
    process = stand_in("import warnings; warnings.warn('take care')")
    assert ending(process) == (0, "UserWarning: take care\n")


def test_the_list_of_commands_loads_none_and_agrees_with_each():
    script = "import sys; from scorecheck.cli import main; main(['--help']); print(*sys.modules)"
    loaded = start("-c", script).communicate()[0].split()
    assert not {"numpy", "scorecheck.options", "scorecheck.cli.report"} & set(loaded)
    for name, summary in SUMMARIES.items():
        command = getattr(import_module(f"scorecheck.cli.{name}"), name)
        assert " ".join(command.__doc__.split()).startswith(summary)


def test_a_failed_gate_is_status_1_and_its_words_stay_out_of_the_json():
    Path("a.csv").write_text(ROWS)
    process = command(
        "report", "a.csv", *COLUMNS, "--require", "auc>0.9", "--json", "-", closed=[2]
    )
    assert json.load(process.stdout)["data"]["rows"] == 99
    assert (ending(process), left()) == ((1, ""), ["a.csv"])


def test_a_reader_that_has_gone():
    reader, writer = os.pipe()
    os.close(reader)
    assert ending(command("--help", stdout=writer)) == (141, "")  # through Rich, as a report goes
    assert ending(stand_in("print('a')", stdout=writer)) == (141, "")
    os.close(writer)


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_an_error(unbuffered, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # or Python could cut that short too
    with Path("out.json").open("w") as out:
        process = stand_in("sys.stdout.write('a' * 5000)", stdout=out, limits={"FSIZE": 4096})
        assert_one_line(process, 2, "Cannot write to standard output: File too large")


def test_a_full_or_closed_standard_output():
    with Path("/dev/full").open("w") as full:
        assert_one_line(command("--version", stdout=full), 2, "No space left")
    assert_one_line(command("--version", closed=[1]), 2, "it is closed")


@pytest.mark.parametrize(
    "arguments",
    [
        "report a.csv --label y --score s --json full.json",
        "recalibrate a.csv --label y --score s --output full.json",
        "apply fix.json a.csv --score s --output full.csv",
        "apply fix.json a.csv --score s --output full.csv.gz",
        "apply fix.json a.csv --score s --output full.parquet",
        "apply fix.json a.csv --score s --output full.arrow",
        "demo --data full.csv",
    ],
)
def test_a_full_disk(arguments, run):
    Path("a.csv").write_text(ROWS)
    Calibrator.for_downsampling(0.25).save("fix.json")
    Path(name := arguments.split()[-1]).symlink_to("/dev/full")
    status, _, err = run(*arguments.split())
    assert (status, err.count("\n")) == (2, 1), err
    assert f"Cannot write '{name}'" in err
    assert "No space left" in err


def test_a_call_puts_back_the_handlers_and_streams(run):
    def state():
        return signal.getsignal(signal.SIGTERM), signal.getsignal(signal.SIGINT), sys.stdout

    before = state()
    assert run("--version")[0] == 0
    assert state() == before


@pytest.mark.parametrize(
    ("arguments", "fault", "processes"), [(None, 0, 3), (None, 1, 1), ([], 0, 1)]
)
def test_only_the_command_shares_out_work_and_it_makes_up_for_lost_copies(
    arguments, fault, processes
):
    work = (
        "from scorecheck.system.copies import map_in_copies; own = os.getpid(); "
        f"one = lambda n: os.abort() if {fault} and os.getpid() != own else (n, os.getpid()); "
        "print(*map(list, zip(*map_in_copies(one, range(7), 3))), sep='\\n')"
    )
    out, err = stand_in(work, arguments).communicate(timeout=120)
    numbers, ids = map(json.loads, out.splitlines())
    assert (numbers, len(set(ids)), err) == (list(range(7)), processes, "")
