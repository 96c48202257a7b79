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
from live_harness import EVERY_REQUEST, LiveTest, each_once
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


def sensor_with(**threads):
    items = [{"interface": name, "threads": count} for name, count in threads.items()]
    return ["--include", write("sensor.yaml", json.dumps({"af-packet": items}))]


def server_with_two_cards():
    """The environment for a machine with two nodes, each with 16 CPUs and a card."""
    def part(kind, index, mask, nodes, inside=""):
        return (f'<object type="{kind}" os_index="{index}" cpuset="{mask:#x}" '
                f'complete_cpuset="{mask:#x}" nodeset="{nodes:#x}" complete_nodeset="{nodes:#x}">'
                f'{inside}</object>')

    def package(node):
        mask = 0xFFFF << 16 * node
        cpus = (part("PU", cpu, 1 << cpu, 1 << node) for cpu in range(16 * node, 16 * node + 16))
        return part("Package", node, mask, 1 << node,
                    part("NUMANode", node, mask, 1 << node) + "".join(cpus)
                    + f'<object type="OSDev" name="eth{node}" osdev_type="2"/>')

    machine = part("Machine", 0, 0xFFFFFFFF, 3, package(0) + package(1))
    path = write("machine.xml", f'<topology version="2.0">{machine}</topology>\n')
    return {**os.environ, "HWLOC_XMLFILE": str(path)}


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

    def test_the_counters_of_the_whole_run_are_with_the_thread_that_writes(self):
        for mode, writer in (("single", "W#01"), ("autofp", "OUT#01")):
            threads = ["--threads", "2"] if mode == "autofp" else []
            run = hornbill(*STARTER_RULES, "-r", sample(), "--runmode", mode, *threads,
                           "--set", "flow.memcap=64kb",
                           "--include", write("stats.yaml", PER_THREAD_STATS))
            stats = run.events("stats")[-1]["stats"]
            self.assertGreater(stats["memcap"]["pressure_max"], 0)
            self.assertEqual(stats["threads"][writer]["memcap"], stats["memcap"])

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

    @unittest.skipIf(len(CPUS) < 2, "needs two CPUs")
    def test_a_set_may_name_a_cpu_outside_the_affinity_mask(self):
        threads, said = running_engine(*cpu_sets(worker={"cpu": [LAST], "mode": "exclusive"}),
                                       prefix=["taskset", "-c", str(FIRST)])
        self.assertEqual(threads["W#01"][0], [LAST])
        self.assertNotIn("unpinned", said)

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
        machine = server_with_two_cards()
        autopin = [*AFFINITY, "--set", "threading.autopin=yes"]
        plan = layout(*autopin, "--interface", "eth1", "--threads", "1", env=machine)
        self.assertEqual([worker["cpus"] for worker in workers_of(plan)], [[17]])

        plan = layout(*autopin, "--af-packet", *sensor_with(eth1=16, eth0=16), env=machine)
        self.assertEqual([worker["cpus"] for worker in workers_of(plan)],
                         [[cpu] for cpu in (*range(16, 32), *range(16))])
        self.assertEqual([(card["interface"], card["numa_node"], card["receive_queues"],
                           card["readers"][-1]) for card in plan["cards"]],
                         [("eth1", 1, None, "W#16"), ("eth0", 0, None, "W#32")])
        self.assertEqual(plan["warnings"], [])


class Sensor(LiveTest):
    def test_each_interface_is_read_by_the_workers_that_the_layout_gives_it(self):
        self.make_network()
        self.server.connect("quiet", self.new_host(), "eth0")
        options = ["--af-packet", *sensor_with(eth0=1, quiet=16)]
        sensor = self.sensor(EVERY_REQUEST, *options, threads=None)
        planned = [worker["name"] for worker in workers_of(layout(*options))]
        self.assertEqual(len(planned), 17)
        self.assertEqual(sorted(name for name in threads_of(sensor.process) if name[0] == "W"),
                         planned)
        self.curl("/watched/[1-20]")
        sensor.wait_for_events("alert", 20)
        threads = sensor.ctl("dump-counters")["threads"]
        self.assertEqual([name for name in planned if threads[name]["decoder"]["tcp"]], ["W#01"])
        self.assertEqual(sensor.alerted_urls(), each_once(20))

    def test_layout_shows_what_a_card_tells_and_changes_nothing(self):
        said = succeed("unshare", "--net", "--mount", "sh", "-ec", """
            mount -t sysfs sysfs /sys
            ip link add eth0 numrxqueues 3 numtxqueues 3 type veth peer name other
            ethtool -L eth0 rx 3
            "$0" layout -i eth0 --threads 2 --set af-packet.eth0.cluster-type=cluster_qm
            ls /sys/class/net/eth0/queues""", HORNBILL)
        self.assertIn("eth0\n read by W#01, W#02\n NUMA node unknown\n receive queues 3\n"
                      " interrupts unknown\n symmetric hash unknown\n", re.sub(" +", " ", said))
        self.assertIn("cluster_qm does not suit eth0: it has 3 receive queues for 2 workers", said)
        self.assertIn("  ethtool -L eth0 combined 2\nrx-0\nrx-1\nrx-2\n", said)


@functools.cache
def lookups():
    capture = Capture()
    for host in range(2000):
        capture.between(f"192.0.2.{host % 200}", "198.51.100.1").dns(f"host{host}.example.com")
    return write("names.pcap", capture.pcap())


def tune(*arguments, capture=None, env=None):
    """What it prints, its directory, and tune.json."""
    logs = new_directory()
    said = succeed(HORNBILL, "tune", "-r", capture or lookups(), "--disable-detection",
                   "--budget", "1", "-l", logs, *arguments, env=env)
    return said, logs, json.loads((logs / "tune.json").read_bytes())


def chosen_of(report):
    return next(result for result in report["results"]
                if report["chosen"].items() <= result.items())


@functools.cache
def tuned():
    """Tunes with a rule that saves a dataset, and with a log outside the log directory."""
    rules = write("names.rules", "alert dns any any -> any any (dns.query; "
                                 "dataset:set,names,type string,state names.txt; sid:1;)\n")
    log = write("fast.log", "from an earlier run\n")
    outputs = {"outputs": [{"fast": {"enabled": "yes", "filename": str(log), "append": "no"}},
                           {"eve-log": {"enabled": "yes", "types": ["alert", "dns"]}}]}
    logs = new_directory()
    done = execute(HORNBILL, "tune", "-r", lookups(), "-S", rules,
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
        chart = ElementTree.parse(logs / "tune.svg").getroot()
        self.assertLessEqual({"single", "autofp", "auto", "Gbit/s"}, set(chart.itertext()))
        self.assertEqual({result["projected"] for result in report["results"]}, {False})
        self.assertEqual({result["projected"] for result in report["outlook"]}, {True})
        self.assertGreater(report["outlook"][-1]["workers"], len(CPUS))

    def test_its_yaml_gives_the_layout_that_it_chose(self):
        _, logs, _ = tuned()
        report = json.loads((logs / "tune.json").read_bytes())
        self.assertEqual(layout("--include", logs / "tune.yaml")["threads"],
                         chosen_of(report)["threads"])
        self.assertEqual(layout("-i", "eth0", "--include", logs / "tune.yaml")["runmode"],
                         "workers")

    def test_a_sensor_is_measured_in_its_run_mode_and_keeps_it(self):
        for mode, sensor, method in (
                ("workers", sensor_with(eth0=1, eth1=3), []),
                ("workers", [], ["-i", "eth0"]),
                ("autofp", [], ["-q", "0:1"])):
            with self.subTest(mode=mode, method=method):
                _, logs, report = tune(*sensor, *method, "--threads", "2")
                self.assertEqual({result["runmode"] for result in report["results"]}, {mode})
                self.assertNotIn("runmode", (logs / "tune.yaml").read_text())
                plan = layout(*sensor, *(method or ["--af-packet"]), "--include",
                              logs / "tune.yaml")
                self.assertEqual(plan["threads"], chosen_of(report)["threads"])
                self.assertTrue(report["winner"] or chosen_of(report)["configured"])

    def test_all_that_is_said_of_another_machine_is_projected(self):
        said, logs, report = tune(*sensor_with(eth0=2), "--threads", "4", "--rate", "10T",
                                  env=SERVER)
        self.assertEqual({result["projected"] for result in report["results"]}, {True})
        self.assertIn("cannot reach 10,000 Gbit/s", said)
        for text in (said, (logs / "tune.svg").read_text(), (logs / "tune.yaml").read_text()):
            self.assertIn("projected", text)
            self.assertNotIn("measured", text.lower())

    def test_its_caps_hold_the_capture_without_much_to_spare(self):
        capture = Capture()
        for flow in range(16000):
            capture.between(f"10.0.{flow // 250}.{flow % 250}", "10.1.0.1").udp(5000, 9, b"x")
        path = write("flows.pcap", capture.pcap())
        tight = ["--include", write("tight.yaml", "flow: {memcap: 1 MiB}")]
        _, logs, report = tune(*tight, "--runmode", "single", "--set", "af-packet.0.interface=a",
                               "--threads", "1", capture=path)
        cap, = (cap for cap in report["sizing"]["caps"] if cap["setting"] == "flow.memcap")
        self.assertLess(cap["size"], 3 * 16000 * 296)
        run = hornbill("-r", path, "--disable-detection", *tight, "--include", logs / "tune.yaml")
        flows = run.events("stats")[-1]["stats"]["flow"]
        self.assertEqual((flows["total"], flows["memcap"]), (16000, 0))

    def test_it_refuses_what_it_cannot_measure(self):
        for capture, cause in (("-", "many times"), ("absent.pcap", "absent.pcap"),
                               (write("empty.pcap", Capture().pcap()), "no packets")):
            with self.subTest(cause):
                done = execute(HORNBILL, "tune", "-r", capture, "--disable-detection",
                               cwd=new_directory())
                self.assertEqual(done.returncode, 1)
                self.assertIn(cause, done.stderr)
