"""`hornbill report`: what it reads from a log."""

import gzip
import json
import os
import unittest
from collections import Counter

from harness import (HORNBILL, SHARED, STARTER_RULES, execute, hornbill, needs_shared,
                     new_directory, sample, write)
from packets import Capture, http_request
from report_harness import Report, alert, hostile_log, lines, record

NOON = 1704110400  # 2024-01-01T12:00:00Z


class Reading(unittest.TestCase):
    def assert_counts_agree(self, report, events):
        alerts = [event for event in events if event["event_type"] == "alert"]
        self.assertTrue(alerts)
        self.assertEqual(report.sids(), [event["alert"]["signature_id"] for event in alerts])
        self.assertEqual(report.top("types"), Counter(event["event_type"] for event in events))
        self.assertEqual(report.data["totals"]["bytes"],
                         sum(event["flow"]["bytes_toserver"] + event["flow"]["bytes_toclient"]
                             for event in events if event["event_type"] == "flow"))
        self.assertEqual(report.data["faults"], [])

    def test_the_directory_of_a_run(self):
        run = hornbill(*STARTER_RULES, "-r", sample())
        self.assert_counts_agree(Report(run.logs), run.events())

    @needs_shared
    def test_a_compressed_log_of_suricata(self):
        log = SHARED / "traffic/reference/mixed-1.eve.json.gz"
        events = [json.loads(line) for line in gzip.decompress(log.read_bytes()).splitlines()]
        self.assert_counts_agree(Report(log), events)

    def test_a_flow_has_its_records_from_before_and_after_the_alert_and_no_others(self):
        own = [record("http", http={"url": "/é\0"}), alert(), record("flow", flow={})]
        report = Report(lines(record("dns", flow_id=11), *own, record("tls", flow_id=2)))
        self.assertEqual(report.records(), own)

    def test_an_alert_without_a_flow_stands_alone(self):
        report = Report(lines(alert(flow_id=None), record("http", flow_id=1)))
        self.assertEqual(report.records(), [alert(flow_id=None)])

    def test_threaded_and_rotated_logs_are_each_read_once(self):
        first = write("eve.1.json", lines(alert()))
        (first.parent / "eve.json.2.gz").write_bytes(gzip.compress(lines(record("http"))))
        (first.parent / "events.json").write_bytes(lines(alert()))
        self.assertEqual(Report(first.parent, first).top("types"), {"alert": 1, "http": 1})

    def test_a_line_torn_at_any_byte_is_skipped_and_counted(self):
        whole = lines(alert(signature='a "quoted} \\ name', http={"list": [{}, "]"]}))
        torn = [whole[:size] for size in range(1, len(whole) - 1)]
        foreign = [b"Jan 1 sshd[1]: hello", b"[1]", b'{"a":1}', b"\0\xff", whole[:40] + whole[:-1]]
        report = Report(b"\n".join([*torn, *foreign, b"", whole[:-1] + b"\r", whole[:-1]]))
        self.assertEqual(report.data["totals"]["records"], 2)
        self.assertEqual(report.data["alerts"]["texts"][1], 'a "quoted} \\ name')
        self.assertIn(f"Skipped {len(torn) + len(foreign)} lines", report.said)
        self.assertIn(f"Skipped {len(torn) + len(foreign)} lines", report.data["faults"][0])

    def test_a_log_that_an_editor_saved(self):
        report = Report(b"\xef\xbb\xbf" + lines(alert(), alert()).replace(b"\n", b"\r\n"))
        self.assertEqual((report.records(), report.data["faults"]), ([alert(), alert()], []))

    def test_an_endless_line_and_a_cut_archive_are_reported(self):
        log = b"x" * 5_000_000 + b"\n" + lines(alert())
        report = Report(gzip.compress(log)[:-4])
        self.assertEqual(report.sids(), [1])
        self.assertIn("1 line of more than 4 MiB", report.said)
        self.assertIn("cut short", report.said)

    def test_the_timeline_has_the_times_of_the_traffic_in_utc(self):
        report = Report(lines(
            alert(time="2024-01-01T13:30:00.5+0130"), alert(time="2024-01-01T07:00:01-05:00"),
            alert(time="2024-02-30T00:00:00Z"),
            record("flow", time="2024-01-01T15:00:00Z", flow={"end": "2024-01-01T13:00:00Z"}),
            record("stats", time="2031-01-01T00:00:00Z")))
        self.assertEqual(report.data["timeline"]["bars"], [[NOON, 2], [NOON + 3600, 1]])
        self.assertEqual([row[1] for row in report.data["alerts"]["rows"]], [500, 1000, None])
        self.assertIn("lacks 1 record without a readable time", report.said)

    def test_past_half_a_million_alerts_a_noisy_signature_leaves_room_for_a_rare_one(self):
        noise = b'{"event_type":"alert","alert":{"signature_id":2}}\n'
        report = Report(noise * 500_010 + lines(alert(), alert()))
        self.assertEqual(Counter(report.sids()), {2: 499_998, 1: 2})
        self.assertEqual(report.records()[-2:], [alert(), alert()])
        self.assertIn("counts and timeline lack 12. It has the first 499,998 of each signature",
                      report.data["faults"][-1])

    def test_when_records_do_not_fit_each_signature_has_its_own_transaction(self):
        bulk = {"headers": ["x" * 1900] * 30}
        noise = [record("http", flow_id=flow, tx_id=1, http=bulk)
                 for flow in range(1, 11) for _ in range(50)]
        own = [item for sid in range(1, 4201) for item in (
            alert(sid, flow_id=sid, tx_id=0), record("http", flow_id=sid, tx_id=0))]
        report = Report(lines(*noise, *own))
        self.assertEqual(report.records()[-len(own):], own)
        lacking = len(noise) + len(own) - len(report.records())
        self.assertIn(f"The flows on the page lack {lacking} records", report.said)

    def test_a_long_flow_keeps_the_transaction_of_its_alert_and_says_what_it_lacks(self):
        own = [record("http", tx_id=100), record("fileinfo", fileinfo={"tx_id": 100})]
        others = [record("http", tx_id=number) for number in range(100)]
        report = Report(lines(*own, *others, alert(tx_id=100, payload="é" * 1500, id=2**62),
                              record("flow")))
        self.assertEqual(report.records(), [
            *own, *others[40:],
            alert(tx_id=100, payload="é" * 1000 + "… [1000 more bytes]", id=str(2**62)),
            record("flow")])
        self.assertEqual(report.data["evidence"]["leftOut"], [[1, 40]])

    def test_files_and_names_of_flows_that_alerted_have_room_of_their_own(self):
        def fetch(flow, name):
            return [record("http", flow, http={"hostname": "a.example", "url": f"/{name}"}),
                    record("fileinfo", flow, fileinfo={"filename": name})]

        noise = [item for n in range(2200) for item in fetch(2, f"{n:01950}")]
        report = Report(lines(*noise, *fetch(1, "late.exe"), alert()))
        inventory = report.data["inventory"]
        self.assertLessEqual({"late.exe", "http://a.example/late.exe"}, set(inventory["texts"]))
        for table, words in (("files", "the last {} files"), ("requests", "{} requests")):
            lacking = words.format(2201 - len(inventory[table]))
            self.assertIn(f"lacks {lacking} of flows that did not alert", report.said)

    def test_a_busy_name_is_found_among_more_than_can_be_remembered(self):
        names = [f"{n}.example" if n % 100 else "Busy.example" for n in range(40_000)]
        report = Report(lines(*({"event_type": "tls", "tls": {"sni": name}} for name in names)))
        self.assertEqual(report.data["rankings"]["names"]["top"][0], ["busy.example", 400])
        self.assertTrue(report.data["rankings"]["names"]["forgot"])

    def test_hostile_text_adds_no_markup(self):
        self.assertEqual(Report(hostile_log()).html.count("<"), Report(b"").html.count("<"))

    def test_mistakes_are_named(self):
        log = write("eve.json", lines(alert()))
        for arguments, complaint in [
            ([], "needs an eve.json"),
            ([log, "--colour"], "no option --colour"),
            ([log, "-o"], "-o needs"),
            ([log.parent, "-o", log], "would overwrite"),
            ([log, "-o", "absent/page.html"], "no directory absent"),
            (["absent.json"], "cannot read absent.json"),
            ([new_directory()], "no eve.json in"),
            ([write("fast.log", "01/01/2024 [**]\n")], "holds no EVE records"),
            (["-"], "not a pipe"),
        ]:
            with self.subTest(complaint):
                directory = new_directory()
                done = execute(HORNBILL, "report", *arguments, cwd=directory)
                self.assertEqual((done.returncode, os.listdir(directory)), (1, []))
                self.assertIn(complaint, done.stderr)
        self.assertEqual(log.read_bytes(), lines(alert()))


def stats(rules=5, **members):
    return {"event_type": "stats", "stats": {
        "decoder": {"pkts": 9}, "detect": {"engines": [{"rules_loaded": rules}]}, "unseen": {},
        **members}}


class Coverage(unittest.TestCase):
    def assert_says(self, report, blindness=(), gaps=()):
        for key, phrases in (("blindness", blindness), ("gaps", gaps)):
            self.assertEqual(len(report.data[key]), len(phrases), report.data[key])
            for sentence, phrase in zip(report.data[key], phrases):
                self.assertIn(phrase, sentence)

    def test_runs(self):
        capture = Capture()
        capture.between("10.0.0.1", "198.51.100.1").http(http_request("/" + "a" * 900))
        whole = capture.pcap()
        handshake = 3 * (16 + 54)
        late = write("late.pcap", whole[:24] + whole[24 + handshake:])
        for arguments, blindness, gaps in [
            ([*STARTER_RULES, "-r", write("whole.pcap", whole)], [], []),
            (["-r", sample()], ["No rule was loaded"], []),
            ([*STARTER_RULES, "-r", sample(), "--disable-detection"], ["No rule was loaded"], []),
            ([*STARTER_RULES, "-r", write("empty.pcap", whole[:24])], ["No packet was read"], []),
            ([*STARTER_RULES, "-r", late, "--set", "stream.midstream=false"],
             ["No TCP stream was reassembled"], ["1 TCP flows had data but no handshake"]),
        ]:
            with self.subTest(blindness):
                report = Report(hornbill(*arguments).logs)
                self.assert_says(report, blindness, gaps)
                for phrase in blindness:
                    self.assertIn(f"warning: {phrase}", report.said)

    def test_logs_of_other_engines_and_releases(self):
        def flow(**members):
            return record("flow", flow={"pkts_toserver": 2, "bytes_toserver": 900}, **members)

        suricata = stats(capture={"kernel_drops": 7})
        del suricata["stats"]["unseen"]
        parsed = flow(app_proto="http")
        for records, blindness, gaps in [
            ([parsed], ["cannot tell whether any rule was loaded"], []),
            ([alert()], [], ["no stats record"]),
            ([alert(), flow()], ["No TCP stream"], ["no stats record"]),
            ([stats(), flow(), parsed, flow(tcp={"state": "closed"})], [], ["1 of 3 TCP flows"]),
            ([suricata], [], ["7 packets were dropped", "more may have been missed"]),
            ([stats(0), stats()], ["For a part of this log, no rule"], []),
            ([stats(detect={"alert": 3, "engines": [{"rules_loaded": 1, "rules_failed": 2}]})],
             ["counted 3 alerts, but this log has none"], ["2 rules were refused"]),
            ([stats(unseen={"http": {"max_tx": 4}, "renamed": 1}), stats()], [],
             ["At least 4 HTTP flows had too many", "unseen.renamed"]),
            ([stats(app_layer={"error": {"tls": {"gap": 1}, "smb": {"gap": 2}}})], [],
             ["3 parsers could not go on"]),
            ([stats(flow={"total": 9}, unseen={"outside_home_net": 8})], [],
             ["8 of 9 flows had neither end in HOME_NET"]),
        ]:
            with self.subTest(blindness + gaps):
                self.assert_says(Report(lines(*records)), blindness, gaps)
