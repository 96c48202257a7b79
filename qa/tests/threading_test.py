"""Run modes, where the threads of a running engine really are, `layout` and `tune`."""

import contextlib
import functools
import json
import os
import re
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import (ET_OPEN, HORNBILL, SHARED, STARTER_RULES, assert_same_logs, execute, hornbill,
                     needs_shared, new_directory, reference_run, sample, shared_capture, succeed,
                     write)
from packets import Capture

CPUS = sorted(os.sched_getaffinity(0))
FIRST, LAST = CPUS[0], CPUS[-1]
SERVER = {**os.environ, "HWLOC_SYNTHETIC": "package:2 core:6 pu:2"}
AFFINITY = ["--set", "threading.set-cpu-affinity=yes"]

PER_THREAD_STATS = """\
outputs:
  - eve-log: {enabled: yes, types: [{stats: {threads: yes}}]}
  - stats: {enabled: yes, totals: no, threads: yes}
"""


def cpu_sets(**sets):
    """The options that turn affinity on, with these sets."""
    named = {f"{name}-cpu-set": options for name, options in sets.items()}
    settings = {"threading": {"set-cpu-affinity": "yes", "cpu-affinity": named}}
    return ["--include", write("sets.yaml", json.dumps(settings))]


def layout(*arguments, env=None):
    return json.loads(succeed(HORNBILL, "layout", "--json", *arguments, env=env))


def workers_of(plan):
    return [thread for thread in plan["threads"] if thread["role"] == "worker"]


def threads_of(process):
    """Each thread's mask, and its nice value less that of the tests, by name."""
    threads = {}
    for task in Path(f"/proc/{process.pid}/task").iterdir():
        is_main = int(task.name) == process.pid
        name = "hornbill" if is_main else (task / "comm").read_text().strip()
        nice = int((task / "stat").read_text().rpartition(")")[2].split()[16])
        threads[name] = sorted(os.sched_getaffinity(int(task.name))), nice - os.nice(0)
    return threads


def running_engine(*arguments, prefix=(), env=None):
    """The threads of an engine that is waiting for packets, and what it has said."""
    command = [*prefix, HORNBILL, "-v", "-r", "-", "-l", new_directory(), *STARTER_RULES,
               *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, env=env) as process:
        with contextlib.suppress(BrokenPipeError):
            process.stdin.write(sample().read_bytes())
            process.stdin.flush()
        said = ""
        while "engine started" not in said and (line := process.stdout.readline()):
            said += line.decode()
        threads = threads_of(process)
        said += process.communicate(timeout=60)[0].decode()
    if process.returncode != 0:
        raise AssertionError(f"exit status {process.returncode}:\n{said}")
    return threads, said


class RunModes(unittest.TestCase):
    def test_all_are_listed_and_give_the_same_output(self):
        listed = [line.split()[0] for line in succeed(HORNBILL, "--list-runmodes").splitlines()]
        self.assertEqual(listed, ["single", "autofp", "auto", "workers"])
        single, *others = (hornbill(*STARTER_RULES, "-r", sample(), "--runmode", mode, *AFFINITY,
                                    "--threads", "3") for mode in listed)
        for run in others:
            assert_same_logs(single, run)

    @needs_shared
    def test_auto_gives_the_same_output_on_real_traffic(self):
        for name in ("mixed-1", "rule-traffic"):
            with self.subTest(name):
                run = hornbill(*ET_OPEN, "-r", shared_capture(name), "--runmode", "auto")
                assert_same_logs(reference_run(name), run)

    @needs_shared
    def test_configurations_from_the_field(self):
        said = succeed(SHARED / "conformance/run", HORNBILL, "--suite", SHARED / "field",
                       "--area", "threading")
        self.assertRegex(said, r"threading ([1-9]\d*)/\1\b")

    def test_each_thread_reports_its_packets_and_times(self):
        run = hornbill(*STARTER_RULES, "-r", sample(), "--runmode", "auto", "--threads", "2", "-v",
                       "--include", write("stats.yaml", PER_THREAD_STATS))
        stats = run.events("stats")[-1]["stats"]
        threads = stats["threads"]
        self.assertEqual(list(threads), ["RX#01", "DC#01", "W#01", "W#02", "OUT#01"])
        packets = {name: counters["thread"]["packets"] for name, counters in threads.items()}
        self.assertEqual({packets["RX#01"], packets["DC#01"], packets["OUT#01"],
                          packets["W#01"] + packets["W#02"]}, {stats["decoder"]["pkts"]})
        self.assertEqual(threads["W#01"]["flow"]["total"] + threads["W#02"]["flow"]["total"],
                         stats["flow"]["total"])
        table = (run.logs / "stats.log").read_text()
        self.assertNotIn("Total", table)
        for name, count in packets.items():
            self.assertEqual(set(threads[name]["thread"]), {"packets", "busy_ms", "waiting_ms"})
            self.assertRegex(run.stdout, rf"{name} +{count} packets, busy .* waiting ")
            self.assertRegex(table, rf"thread.packets +\| {name} +\| {count}\n")

    def test_a_thread_that_cannot_start_is_an_error(self):
        done = execute("prlimit", f"--stack={2**28}", f"--as={2**33}", HORNBILL, "-r", sample(),
                       "--disable-detection", "-l", new_directory(), "--threads", "100")
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot start the thread W#", done.stderr)


class RunningThreads(unittest.TestCase):
    @unittest.skipIf(len(CPUS) < 2 or os.nice(0) > 17, "needs two CPUs, and room to be nicer")
    def test_masks_and_nice_values_are_those_of_the_layout(self):
        options = ["--runmode", "auto", *cpu_sets(
            management={"cpu": [FIRST], "prio": {"default": "low"}},
            receive={"cpu": [LAST]},
            decode={"cpu": ["all"], "prio": {"default": "low"}},
            detect={"cpu": [FIRST, LAST], "mode": "exclusive", "threads": 3,
                    "prio": {"low": [LAST]}},
            output={"cpu": [FIRST]})]
        threads, _ = running_engine(*options)
        self.assertEqual(threads, {
            "hornbill": ([FIRST], 2), "signals": ([FIRST], 2), "RX#01": ([LAST], 0),
            "DC#01": (CPUS, 2), "W#01": ([FIRST], 0), "W#02": ([LAST], 2), "W#03": ([FIRST], 0),
            "OUT#01": ([FIRST], 0)})
        self.assertEqual(threads, {
            thread["name"]: (thread["cpus"], {"low": 2, "medium": 0}[thread["priority"]])
            for thread in layout(*options)["threads"]})

    def test_one_cpu_gives_one_worker(self):
        threads, _ = running_engine(prefix=["taskset", "-c", str(FIRST)])
        self.assertEqual([name for name in threads if name.startswith("W#")], ["W#01"])

    def test_a_missing_cpu_is_a_warning(self):
        threads, said = running_engine(*cpu_sets(
            management={"cpu": [FIRST]},
            worker={"cpu": [LAST, 9999], "mode": "exclusive", "threads": 2}))
        self.assertRegex(said, "warning: worker-cpu-set names CPU 9999.*W#02 will run unpinned")
        self.assertEqual((threads["W#01"][0], threads["W#02"][0]), ([LAST], CPUS))

    def test_a_high_priority_takes_the_right_to_it(self):
        options = cpu_sets(worker={"cpu": [FIRST], "threads": 1, "prio": {"default": "high"}})
        without_right = ["prlimit", "--nice=0"]
        if not execute("nice", "-n", "-2", "true").stderr:
            self.assertEqual(running_engine(*options)[0]["W#01"], ([FIRST], -2))
            if os.geteuid() == 0:
                without_right += ["setpriv", "--bounding-set=-sys_nice", "--inh-caps=-sys_nice"]
        threads, said = running_engine(*options, prefix=without_right)
        self.assertRegex(said, "warning: cannot set the priority high.*W#01 will run unpinned")
        self.assertEqual(threads["W#01"], (CPUS, 0))

    def test_nothing_is_pinned_by_the_topology_of_another_machine(self):
        threads, said = running_engine(*AFFINITY, "--threads", "2", env=SERVER)
        self.assertIn("warning: cannot pin threads", said)
        self.assertEqual(threads["W#02"][0], CPUS)


class Layout(unittest.TestCase):
    def test_the_ratio_on_a_described_machine(self):
        plan = layout("--set", "threading.detect-thread-ratio=0.125", env=SERVER)
        self.assertEqual(len(workers_of(plan)), 3)
        self.assertEqual(plan["reason"], "detect-thread-ratio 0.125 x 24 usable CPUs")

    def test_the_drawing_shows_threads_on_their_cores(self):
        options = cpu_sets(receive={"cpu": [0]}, stream={"cpu": [1]},
                           detect={"cpu": [6, 7, 12], "mode": "exclusive", "threads": 3})
        drawing = re.sub(" +", " ", succeed(HORNBILL, "layout", *options, env=SERVER))
        self.assertIn("core 3 [ CPU 6 W#01 ~ ] [ CPU 7 W#02 ~ ]\n", drawing)
        self.assertIn("package 1\n NUMA node 0\n core 6 [ CPU 12 W#03 ] [ CPU 13 ]\n", drawing)
        self.assertIn("note: stream-cpu-set has no thread of its own", drawing)
        self.assertIn("warning: W#01, W#02 are busy threads that share core 3", drawing)
        self.assertIn("warning: W#03 is far from the reader", drawing)

    def test_autopin_on_a_machine_from_an_xml_file(self):
        def part(kind, mask, inside="", index=0):
            return (f'<object type="{kind}" os_index="{index}" cpuset="{mask:#x}" '
                    f'complete_cpuset="{mask:#x}" nodeset="0x1" complete_nodeset="0x1">'
                    f'{inside}</object>')

        def cpus(*numbers):
            return "".join(part("PU", 1 << number, index=number) for number in numbers)

        card = '<object type="OSDev" name="eth7" osdev_type="2"/>'
        machine = part("Machine", 0xF, part("NUMANode", 0xF) + part("Package", 0x3, cpus(0, 1))
                       + part("Package", 0xC, cpus(2, 3) + card, index=1))
        path = write("machine.xml", f'<topology version="2.0">{machine}</topology>\n')
        plan = layout(*AFFINITY, "--set", "threading.autopin=yes", "--interface", "eth7",
                      "--threads", "1", env={**os.environ, "HWLOC_XMLFILE": str(path)})
        self.assertEqual([worker["cpus"] for worker in workers_of(plan)], [[3]])


@functools.cache
def tuned():
    """Tunes with a rule that saves a dataset, and with a log outside the log directory."""
    capture = Capture()
    for host in range(2000):
        capture.between(f"192.0.2.{host % 200}", "198.51.100.1").dns(f"host{host}.example.com")
    rules = write("names.rules", "alert dns any any -> any any (dns.query; "
                                 "dataset:set,names,type string,state names.txt; sid:1;)\n")
    log = write("fast.log", "from an earlier run\n")
    outputs = {"outputs": [{"fast": {"enabled": "yes", "filename": str(log), "append": "no"}},
                           {"eve-log": {"enabled": "yes", "types": ["alert", "dns"]}}]}
    logs = new_directory()
    done = execute(HORNBILL, "tune", "-r", write("names.pcap", capture.pcap()), "-S", rules,
                   "--include", write("outputs.yaml", json.dumps(outputs)), "--budget", "2",
                   "--threads", "2", "-l", logs, "--data-dir", logs, cwd=logs)
    if done.returncode != 0:
        raise AssertionError(done.stderr)
    return done, logs, log


class Tune(unittest.TestCase):
    def test_it_touches_no_log_or_dataset(self):
        _, logs, log = tuned()
        self.assertEqual(sorted(os.listdir(logs)), ["tune.json", "tune.svg", "tune.yaml"])
        self.assertEqual(log.read_text(), "from an earlier run\n")

    def test_every_mode_is_measured_in_every_round(self):
        done, logs, _ = tuned()
        report = json.loads((logs / "tune.json").read_bytes())
        self.assertIn(f"round {report['rounds']} done", done.stderr)
        self.assertEqual(done.stdout.count("rules loaded"), 1)
        self.assertEqual({result["runmode"] for result in report["results"]},
                         {"single", "autofp", "auto"})
        for result in report["results"]:
            self.assertEqual(len(result["packets_per_second"]["trials"]), report["rounds"])
        leaders = sum(result["within_noise_of_fastest"] for result in report["results"])
        self.assertEqual(report["winner"] is None, leaders > 1)
        chart = ElementTree.parse(logs / "tune.svg").getroot()
        self.assertLessEqual({"single", "autofp", "auto"}, set(chart.itertext()))

    def test_its_yaml_gives_the_layout_that_it_chose(self):
        _, logs, _ = tuned()
        report = json.loads((logs / "tune.json").read_bytes())
        chosen, = (result for result in report["results"]
                   if report["chosen"].items() <= result.items())
        plan = layout(*cpu_sets(worker={"threads": 9}), "--include", logs / "tune.yaml")
        self.assertEqual(plan["threads"], chosen["threads"])

    def test_it_refuses_what_it_cannot_measure(self):
        for capture, cause in (("-", "many times"), ("absent.pcap", "absent.pcap"),
                               (write("empty.pcap", Capture().pcap()), "no packets")):
            with self.subTest(cause):
                done = execute(HORNBILL, "tune", "-r", capture, "--disable-detection",
                               cwd=new_directory())
                self.assertEqual(done.returncode, 1)
                self.assertIn(cause, done.stderr)
