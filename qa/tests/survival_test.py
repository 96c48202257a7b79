"""One sensor under steady traffic, through one mishap after another."""

import json
from collections import Counter

from harness import new_directory, succeed
from hosts import wait_for
from live_harness import (EVERY_REQUEST, LiveTest, Redis, eve_outputs, logrotate_for,
                          needs_feature, request_for)

SECOND_SERVER = "10.0.1.2"
BATCH_SIZE = 10


def urls_of(alerts):
    return Counter(alert["http"]["url"] for alert in alerts)


@needs_feature("HIREDIS")
class Survival(LiveTest):
    def add_second_link(self):
        self.client.connect("eth1", self.server, "eth1")
        self.client.run("ip address add 10.0.1.1/24 dev eth1")
        self.server.run(f"ip address add {SECOND_SERVER}/24 dev eth1")

    def ask_over_second_link(self, sensor, path):
        with self.connection(SECOND_SERVER) as connection:
            connection.sendall(request_for(path))
            connection.recv(100)
        wait_for(lambda: path in sensor.alerted_urls(), f"an alert for {path}")
        return Counter([path])

    def test_every_request_is_alerted_once_or_counted_as_lost(self):
        self.make_network()
        self.add_second_link()
        place = new_directory()
        redis, pipe = Redis(self, self.sensor_host), self.pipe_reader(place / "pipe")
        sensor = self.sensor(
            EVERY_REQUEST, "-i", "eth0", "-i", "eth1", "--pidfile", place / "pid",
            yaml=eve_outputs(
                f"filename: {place}/pipe",
                f"filetype: redis, redis: {{pipelining: {{batch-size: {BATCH_SIZE}}}}}",
                types="alert") + "  - eve-log: {enabled: yes, types: [alert, stats]}\n")

        with self.steady_requests() as requested:
            def go_on(requests=20):
                goal = len(requested) + requests
                wait_for(lambda: len(requested) >= goal, "more requests")

            go_on(150)  # the pipe, which nobody reads, is full by then
            redis.kill()
            go_on()
            others = self.ask_over_second_link(sensor, "/watched/before")
            self.server.run("ip link delete eth1")
            sensor.wait_to_say("eth1 has gone")
            go_on()
            self.add_second_link()
            sensor.wait_to_say("eth1 is up again")
            others += self.ask_over_second_link(sensor, "/watched/after")
            redis.start()
            sensor.rules.write_text(EVERY_REQUEST.replace("sid:1;", "sid:1; rev:2;"))
            self.assertEqual(sensor.ctl("reload-rules"), "done")
            go_on()
            succeed(*logrotate_for(sensor.logs, place / "pid"))
            wait_for(lambda: sensor.events("alert"), "alerts in a new eve.json")
            go_on()
        requested += others
        stats = sensor.stop()
        lost = stats["unseen"]["lost_records_by_log"]

        self.assertEqual(stats["capture"]["kernel_drops"], 0)
        self.assertEqual(sensor.alerted_urls("eve.json*"), requested)
        self.assertEqual({alert["alert"]["rev"] for alert in sensor.events("alert")}, {2})

        piped = urls_of(map(json.loads, pipe.read().split(b"\n")[:-1]))
        self.assertEqual(piped - requested, {})
        self.assertEqual(piped.total() + lost["pipe"], requested.total())

        # Redis may have stored some of the records that it did not live to confirm.
        stored = urls_of(redis.alerts())
        self.assertEqual(stored - requested, {})
        self.assertLessEqual((requested - stored).total(), lost.get("redis", 0))
        self.assertLessEqual(lost.get("redis", 0), BATCH_SIZE)
