"""/metrics and /healthz, as Prometheus and a probe meet them."""

import fcntl
import http.client
import re
import select
import textwrap

from harness import HORNBILL, ROOT, execute, hornbill, new_directory, sample, succeed, write
from live_harness import EVERY_REQUEST, SERVER, LiveTest, eve_outputs, needs_feature

PORT = 9917


def fetch(host, path, address="127.0.0.1", method="GET"):
    connection = http.client.HTTPConnection(address, PORT, timeout=30)
    try:
        with host.entered():
            connection.request(method, path)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()
    finally:
        connection.close()


def samples_in(text):
    return {name: float(value) for name, value in
            (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))}


def documented_rules():
    page = (ROOT / "doc/live.md").read_text(encoding="utf-8")
    return textwrap.dedent(re.search(r"^    groups:\n(    .*\n)+", page, re.MULTILINE)[0])


@needs_feature("METRICS")
class Metrics(LiveTest):
    def setUp(self):
        self.make_network()

    def test_has_the_counters_as_promtool_and_the_documented_rules_want_them(self):
        sensor = self.sensor(EVERY_REQUEST, "-i", "eth0", "--set", f"metrics.listen={PORT}",
                             "--set", "stats.stream-events=yes",
                             yaml=eve_outputs("", "filename: /dev/full", types="alert"))
        self.curl("/watched/[1-3]")
        sensor.wait_for_events("alert", 3)
        sensor.wait_to_say("records are being lost")
        status, text = fetch(self.server, "/metrics")
        self.assertEqual(status, 200)
        succeed("promtool", "check", "metrics", input=text)

        samples = samples_in(text)
        self.assertEqual(len(samples), len(re.findall("^hornbill_", text, re.MULTILINE)))
        for name, value in {"detect_alert_total": 3, "flow_total": 3, "detect_rules_loaded": 1,
                            'app_layer_tx_total{protocol="http"}': 3,
                            'unseen_lost_records_by_log_total{log="full"}': 3,
                            'blind_spots_total{counter="unseen.lost_records"}': 3}.items():
            self.assertEqual(samples["hornbill_" + name], value, name)
        self.assertIn('hornbill_thread_busy_seconds_total{thread="W#02"}', samples)
        self.assertIn("# HELP hornbill_flow_active How many flows are open.\n"
                      "# TYPE hornbill_flow_active gauge\n", text)

        succeed("promtool", "check", "rules", write("rules.yml", documented_rules()))
        self.assertLessEqual(set(re.findall(r"hornbill_\w+", documented_rules())),
                             {name.split("{")[0] for name in samples})

    def test_serves_nothing_else_and_only_where_it_is_told_to(self):
        sensor = self.sensor(EVERY_REQUEST, "-i", "eth0", "--set", f"metrics.listen={PORT}")
        with self.server.socket() as silent:
            silent.connect(("127.0.0.1", PORT))
            self.assertEqual(fetch(self.server, "/healthz"), (200, "ok\n"))
        self.assertEqual(fetch(self.server, "/healthz", method="HEAD"), (200, ""))
        self.assertEqual(fetch(self.server, "/metrics", method="DELETE")[0], 405)
        self.assertEqual(fetch(self.server, str(sensor.rules))[0], 404)
        self.assertRaises(ConnectionRefusedError, fetch, self.client, "/healthz", SERVER)

        with self.server.entered():
            second = execute(HORNBILL, "-i", "eth0", "-S", sensor.rules, "-l", new_directory(),
                             "--set", "unix-command.enabled=no", "--set", f"metrics.listen={PORT}")
            # A capture that borrows the sensor's settings leaves the port alone.
            hornbill("-r", sample(), "-S", sensor.rules, "--set", f"metrics.listen={PORT}")
        self.assertEqual(second.returncode, 1)
        self.assertRegex(second.stderr, f"metrics.listen: .*{PORT}.*in use")
        sensor.stop()

        self.sensor(EVERY_REQUEST, "-i", "eth0", "--set", f"metrics.listen=0.0.0.0:{PORT}")
        self.assertEqual(fetch(self.client, "/healthz", SERVER)[0], 200)

    def test_idle_connections_hold_up_no_probe(self):
        self.sensor(EVERY_REQUEST, "-i", "eth0", "--set", f"metrics.listen={PORT}")
        idle = [self.enterContext(self.server.socket()) for _ in range(50)]
        for each in idle:
            each.connect(("127.0.0.1", PORT))
        self.assertEqual(fetch(self.server, "/healthz"), (200, "ok\n"))
        self.assertEqual(select.select(idle, [], [], 0)[0], [])  # none had to time out for that

    def test_is_unhealthy_while_the_engine_is_stuck(self):
        # A capture waits for its log, here a pipe that is full.
        watched, pipe = new_directory(), new_directory() / "pipe"
        (watched / "sample.pcap").write_bytes(sample().read_bytes())
        reader = self.pipe_reader(pipe)
        with open(pipe, "wb", 0) as filler:
            filler.write(bytes(65536))
        sensor = self.sensor(EVERY_REQUEST, "-r", watched, "--pcap-file-continuous", "-v",
                             "--set", "pcap-file.delay=0",
                             "--set", f"metrics.listen=localhost:{PORT}",
                             yaml=eve_outputs("", f"filename: {pipe}", types="dns, http"))
        sensor.wait_for_events("dns")
        probes = [self.enterContext(self.server.socket()) for _ in range(2)]
        for probe in probes:
            probe.connect(("127.0.0.1", PORT))
            probe.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        self.assertRegex(select.select(probes, [], [], 30)[0][0].recv(100), b"^HTTP/1.. 503")
        fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, 1 << 20)
        self.assertEqual(fetch(self.server, "/healthz")[0], 200)

    def test_refuses_what_is_no_address(self):
        for text in (":9917", "0", "65536", "9917s", "::1:9917", "[::1]:9917", "1.2.3.4"):
            self.assertIn("metrics.listen: expected a port",
                          hornbill("-T", "--set", f"metrics.listen={text}", status=1).stderr)
