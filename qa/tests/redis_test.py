"""EVE to a real Redis."""

import json
import signal
import socket
import subprocess

from harness import hornbill, write
from hosts import wait_for
from live_harness import EVERY_DATAGRAM, LiveTest, Redis, eve_outputs, needs_feature
from logs_test import numbered_datagrams

PASSWORD = "c0rrect h%srse"


def to_redis(*options):
    """Each goes to Redis, and the same alerts to eve.json."""
    return eve_outputs(*(f"filetype: redis, redis: {{{each}}}" for each in options), "",
                       types="alert: {payload-printable: yes}")


@needs_feature("HIREDIS")
class FromACapture(LiveTest):
    def setUp(self):
        self.host = self.new_host()

    def run_with(self, *options, status=0):
        with self.host.entered():
            run = hornbill("-c", write("a.yaml", to_redis(*options)), "-r", numbered_datagrams(250),
                           "-S", write("a.rules", EVERY_DATAGRAM), "-v", status=status)
        self.assertNotIn("c0rrect", run.stdout + run.stderr)
        return run

    def test_each_mode_has_the_lines_of_the_file(self):
        redis = Redis(self, self.host)
        subscriber = self.enterContext(subprocess.Popen(
            [*redis.client, "subscribe", "news"], stdout=subprocess.PIPE, text=True))
        self.addCleanup(subscriber.kill)
        wait_for(lambda: redis.ask("pubsub", "numsub", "news")[1] == "1", "the subscriber")
        run = self.run_with(
            "async: true", "mode: channel, key: news", "mode: stream, key: all, stream-maxlen: 0",
            f"mode: rpush, key: a %s b, server: {redis.socket}, pipelining: {{enabled: no}}",
            "mode: xadd, key: few, stream-maxlen: 7, stream-trim-exact: yes, server: localhost, "
            "pipelining: {enabled: yes, batch-size: 10}")
        # Without `sensor-name`, records in Redis have the machine's.
        lines = [f'{line[:-1]},"host":"{socket.gethostname()}"}}'
                 for line in (run.logs / "eve.json").read_text().splitlines()]
        self.assertEqual(len(lines), 250)
        self.assertEqual(redis.ask("lrange", "suricata", "0", "-1"), lines[::-1])
        self.assertEqual(redis.ask("lrange", "a %s b", "0", "-1"), lines)
        self.assertEqual(redis.ask("xrange", "all", "-", "+")[2::3], lines)
        few = redis.ask("xrange", "few", "-", "+")
        self.assertEqual((few[1::3], few[2::3]), (["eve"] * 7, lines[-7:]))
        self.assertEqual([subscriber.stdout.readline().strip() for _ in range(753)][5::3], lines)

    def test_logs_in_and_never_shows_the_password(self):
        redis = Redis(self, self.host, "--requirepass", PASSWORD,
                      "--user", "ids", "on", ">c0rrect2", "~own", "+lpush")
        self.run_with(f"password: {PASSWORD}", "username: ids, password: c0rrect2, key: own")
        for key in ("suricata", "own"):
            self.assertEqual(len(redis.alerts("-a", PASSWORD, key=key)), 250)
        for options, problem in (
                ("", "NOAUTH"), ("password: c0rrect3", "refuses redis.username or redis.password"),
                ("username: ids, password: c0rrect2", "refuses records: NOPERM"),
                ("port: 6380", "Redis at 127.0.0.1 port 6380: Connection refused"),
                ("server: 'redis://:c0rrect@127.0.0.1'", "not a URL")):
            self.assertIn(problem, self.run_with(options, status=1).stderr)
        dump = hornbill("-c", write("a.yaml", to_redis(f"password: {PASSWORD}")), "--dump-config")
        self.assertIn("redis.password = [redacted]\n", dump.stdout)

    def test_a_server_that_quotes_the_password_is_not_quoted(self):
        Redis(self, self.host, "--rename-command", "AUTH", "")
        self.assertIn("(ERR)", self.run_with(f"password: {PASSWORD}", status=1).stderr)


@needs_feature("HIREDIS")
class FromASensor(LiveTest):
    def setUp(self):
        self.make_network()
        self.redis = Redis(self, self.sensor_host, "--requirepass", PASSWORD)
        self.sender, _ = self.datagrams()
        self.sent = 0

    def start(self):
        self.ids = self.sensor(EVERY_DATAGRAM, "-i", "eth0", yaml=to_redis(
            f"mode: rpush, password: {PASSWORD}, pipelining: {{batch-size: 10}}"))

    def send(self, count):
        for self.sent in range(self.sent + 1, self.sent + count + 1):
            self.sender.send(b"watched %d" % self.sent)
        self.ids.wait_for_events("alert", self.sent)

    def lost_once_all_is_sent(self):
        def settled():
            unseen = self.ids.ctl("dump-counters")["unseen"]
            return unseen if unseen["backlog_bytes"] == 0 else None
        return wait_for(settled, "an empty queue")["lost_records"]

    def numbers(self):
        return [int(alert["payload_printable"].split()[1])
                for alert in self.redis.alerts("-a", PASSWORD)]

    def test_records_wait_for_a_server_that_starts_late_or_restarts(self):
        self.redis.kill()
        self.start()
        self.send(50)
        self.ids.wait_to_say("Connection refused; records wait in memory")
        self.redis.start()
        self.assertEqual(self.lost_once_all_is_sent(), 0)
        self.redis.kill()
        self.redis.start()
        self.send(50)
        self.assertEqual(self.lost_once_all_is_sent(), 0)
        self.assertEqual(self.numbers(), list(range(1, 101)))
        self.assertEqual(self.ids.try_ctl("conf-get", "outputs.0.eve-log.redis.password").stdout,
                         "[redacted]\n")
        self.assertNotIn("c0rrect", self.ids.said() + json.dumps(self.ids.events("alert")))

    def test_what_it_refuses_or_takes_to_its_grave_is_counted(self):
        self.start()
        self.redis.ask("-a", PASSWORD, "set", "suricata", "no list")
        self.send(5)
        self.assertEqual(self.lost_once_all_is_sent(), 5)
        self.ids.wait_to_say("refuses records: WRONGTYPE")
        self.redis.ask("-a", PASSWORD, "del", "suricata")

        self.redis.process.send_signal(signal.SIGSTOP)
        self.send(100)
        self.redis.kill()
        self.redis.start()
        in_flight = self.lost_once_all_is_sent() - 5
        self.assertIn(in_flight, range(11))
        self.assertEqual(self.numbers(), list(range(6 + in_flight, 106)))

        self.redis.process.send_signal(signal.SIGSTOP)
        self.send(20)
        self.ids.stop()
        self.assertIn(f"{25 + in_flight} records were not logged (redis)", self.ids.said())
