"""Counters are where Suricata's tools look for them."""

import unittest

from harness import ROOT, STARTER_RULES, hornbill, sample


def table_of(run):
    rows = (line.decode().split("|") for line in run.lines("stats.log"))
    return {row[0].strip(): int(row[2]) for row in rows if len(row) == 3 and "Total" in row[1]}


class Counters(unittest.TestCase):
    def test_reference_is_current(self):
        self.assertEqual((ROOT / "doc/counters.md").read_text(encoding="utf-8"),
                         hornbill("--list-counters").stdout,
                         "run: build/hornbill --list-counters >doc/counters.md")

    def test_stats_log_has_suricatas_order(self):
        names = list(table_of(hornbill(*STARTER_RULES, "-r", sample(),
                                       "--set", "outputs.stats.null-values=yes")))
        wanted = ["decoder.pkts", "decoder.bytes", "decoder.tcp", "tcp.syn", "decoder.udp",
                  "flow.memcap", "flow.wrk.spare_sync", "tcp.sessions", "detect.alert",
                  "app_layer.flow.http", "app_layer.tx.http", "app_layer.flow.ftp",
                  "flow.emerg_mode_entered", "tcp.memuse", "flow.memuse"]
        self.assertEqual([name for name in names if name in wanted], wanted)
        self.assertFalse([name for name in names if name.startswith(("capture.", "ips."))])

    def test_eve_has_what_went_unseen(self):
        run = hornbill(*STARTER_RULES, "-r", sample(), "--set", "stream.reassembly.depth=10")
        stats = run.events("stats")[-1]["stats"]
        self.assertEqual(stats["unseen"]["no_handshake"], 0)
        self.assertGreater(stats["tcp"]["stream_depth_reached"], 0)
        self.assertGreater(stats["host"]["memuse"], 0)
        self.assertEqual(stats["flow"]["recycler"]["recycled"], stats["flow"]["total"])

    def test_events_are_counted_as_the_settings_say(self):
        def stats(*options):
            return hornbill(*STARTER_RULES, "-r", sample(), "--set", "stream.reassembly.depth=10",
                            *options).events("stats")[-1]["stats"]

        usual = stats()
        self.assertNotIn("stream", usual)
        self.assertIn("event", usual["decoder"])
        other = stats("--set", "stats.stream-events=yes", "--set", "stats.decoder-events=no")
        self.assertEqual(other["stream"]["reassembly_depth_reached"],
                         other["tcp"]["stream_depth_reached"])
        self.assertNotIn("event", other["decoder"])
