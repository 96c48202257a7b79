"""Where the secrets of TLS come from, and what happens without the right ones."""

import functools
import gzip
import re
import struct
import unittest

from harness import HORNBILL, Run, assert_same_logs, new_directory, succeed, write
from live_harness import Engine, LiveTest
from packets import http_request
from tls_harness import (BODY, DIGEST, GATE, NAME, OUTPUTS, TLS12, Recording, decrypt, digests,
                         fetch, identity, inspect, outcomes, packet_blocks, pcapng, secrets_block,
                         serve_http, urls)

# More than is searched for secrets before a run.
PADDING = packet_blocks(bytes(24) + struct.pack("<4I", 0, 0, 60_000, 60_000) + bytes(60_000)) * 150
NO_WAIT = "--set", "app-layer.protocols.tls.key-wait=0"


class WhatCannotBeDecrypted(unittest.TestCase):
    def test_is_counted_named_and_inspected_as_without_keys(self):
        recording, log = Recording(), b""
        for version in (None, TLS12):
            for change in (lambda lines: b"",
                           lambda lines: re.sub(rb"(?m)\w{8}$", b"0" * 8, lines)):
                recording.keys.write_bytes(b"")
                fetch(recording, version=version)
                log += change(recording.keys.read_bytes())
        recording.keys.write_bytes(log)
        fetch(recording, version=TLS12, ciphers="ECDHE-ECDSA-ARIA128-GCM-SHA256")
        rules = GATE + 'alert tls any any -> any any (tls.sni; content:"shop"; sid:2;)'
        run = decrypt(recording, rules=rules)
        self.assertEqual(outcomes(run), ["no_key", "wrong_key"] * 2 + ["unsupported_suite"])
        for words in ("2 TLS flows had no secret", "2 TLS flows were not opened by their secret",
                      "1 TLS flows had a version or cipher suite"):
            self.assertIn(words, run.stderr)
        without = inspect(write("tls.pcap", recording.pcap()), rules=rules)
        for kind in ("alert", "tls", "anomaly"):
            self.assertEqual(run.events(kind), without.events(kind))
        self.assertEqual((without.sids(), outcomes(without)), ([2] * 5, [None] * 5))

    def test_nothing_is_inspected_from_a_forged_record_on(self):
        for tls in ({}, {"version": TLS12},
                    {"version": TLS12, "ciphers": "ECDHE-ECDSA-AES128-SHA"}):
            recording = Recording()
            talk = fetch(recording, "/gate1", **tls).client(http_request("/gate2"))
            number, from_client, record = recording.turns[-1]
            recording.turns[-1] = number, from_client, record[:-1] + bytes([record[-1] ^ 1])
            talk.client(http_request("/gate3"))
            run = decrypt(recording)
            self.assertEqual((urls(run), outcomes(run)), (["/gate1"], ["bad_record"]))

    def test_a_gap_ends_one_direction_and_cuts_its_file(self):
        recording = Recording()
        fetch(recording, body=BODY).client(http_request("/gate2"))
        blocks = packet_blocks(recording.pcap())
        del blocks[[index for index, each in enumerate(blocks) if len(each) > 1400][-8]]
        run = inspect(write("gap.pcapng", pcapng(blocks)), "--tls-keys", recording.keys)
        self.assertEqual((urls(run), outcomes(run)), (["/gate.php", "/gate2"], ["missing_bytes"]))
        self.assertEqual([event["fileinfo"]["state"] for event in run.events("fileinfo")],
                         ["TRUNCATED"])

    def test_traffic_secrets_do_without_those_of_the_handshake(self):
        fetch(recording := Recording())
        recording.keys.write_bytes(re.sub(rb".*HANDSHAKE.*", b"", recording.keys.read_bytes()))
        run = decrypt(recording)
        self.assertEqual(run.sids(), [1])
        self.assertIn("1 TLS flows had no secret for their handshake", run.stderr)


@functools.cache
def several():
    """The packets of 12 connections as pcapng blocks, and their key log."""
    recording = Recording()
    for number in range(12):
        fetch(recording, f"/gate{number}", body=BODY, version=TLS12 if number % 2 else None)
    return packet_blocks(recording.pcap()), recording.keys.read_bytes()


class WhereSecretsComeFrom(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.blocks, cls.log = several()
        cls.capture = write("plain.pcapng", pcapng(cls.blocks))
        cls.reference = inspect(cls.capture, "--tls-keys", write("keys", cls.log), "--threads", "1")

    def test_no_secret_is_shown(self):
        self.assertEqual(self.reference.sids(), [1] * 12)
        secrets = re.findall(rb"(?m)\w{64,}$", self.log)
        damaged = write("keys", self.log + self.log.replace(b" ", b"  x"))
        run = inspect(self.capture, "--tls-keys", damaged, "-vvvv")
        self.assertRegex(run.stderr, r"keys: line \d+ is not a secret .* with \d+ more")
        shown = (run.stdout + run.stderr).encode() + b"".join(
            path.read_bytes() for path in run.logs.iterdir())
        self.assertFalse([secret for secret in secrets if secret[:16] in shown])

    def test_logs_as_people_save_them(self):
        text, half = self.log.decode(), self.log.index(b"\n", len(self.log) // 2)
        wrong = re.sub(r"(?m)\w{8}$", "0" * 8, text)
        for name, logs in {
            "Notepad's": [("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le")],
            "with wrong secrets too": [(wrong + text + wrong).encode()],
            "compressed": [gzip.compress(self.log)],
            "two files": [self.log[:half], self.log[half:]],
            "a pcapng": [pcapng([*self.blocks, secrets_block(self.log)])],
        }.items():
            with self.subTest(name):
                run = inspect(self.capture, *(f"--tls-keys={write('keys', log)}" for log in logs))
                assert_same_logs(self.reference, run)
                self.assertNotIn("warning", run.stderr)

    def test_the_setting_and_the_option_that_replaces_it(self):
        def naming(path):
            return "--set", f"app-layer.protocols.tls.key-log={path}"

        keys = write("keys", self.log)
        assert_same_logs(self.reference, inspect(self.capture, *naming(keys)))
        assert_same_logs(self.reference, inspect(self.capture, *naming("gone"), "--tls-keys", keys))

    def test_what_is_no_key_log_is_refused(self):
        for path, words in ((identity(), "is not a key log"), ("/no/keys", "cannot read /no/keys")):
            run = inspect(self.capture, "--tls-keys", path, status=1)
            self.assertIn(words, run.stderr)
            self.assertNotIn("PRIVATE", run.stderr)

    def test_blocks_anywhere_with_any_number_of_workers(self):
        blocks, secrets, middle = self.blocks, secrets_block(self.log), len(self.blocks) // 2
        for workers, capture in enumerate([
            write("before", pcapng([secrets, *blocks])),
            write("between", pcapng([*blocks[:middle], secrets, *blocks[middle:]])),
            write("after", pcapng([*blocks, secrets])),
            write("after.gz", gzip.compress(pcapng([*blocks, secrets]), 1)),
        ], start=2):
            with self.subTest(capture.name):
                assert_same_logs(self.reference, inspect(capture, "--threads", str(workers)))

    def test_secrets_in_a_later_file(self):
        directory, middle = new_directory(), len(self.blocks) // 2
        (directory / "1.pcapng").write_bytes(pcapng(self.blocks[:middle]))
        (directory / "2.pcapng").write_bytes(
            pcapng([secrets_block(self.log), *self.blocks[middle:]]))
        run = inspect(directory)
        self.assertEqual((run.sids(), digests(run)), ([1] * 12, [DIGEST] * 12))

    def test_secrets_at_the_end_of_a_large_file(self):
        capture = write("large", pcapng([*PADDING, *self.blocks, secrets_block(self.log)]))
        self.assertEqual(inspect(capture, "--threads", "8").sids(), [1] * 12)

    def test_the_first_secrets_that_are_met_bring_all_others(self):
        capture = write("large", pcapng([*PADDING, secrets_block(b"# none yet"), *self.blocks,
                                         secrets_block(self.log), PADDING[0]]))
        one, many = (inspect(capture, "--threads", threads, *NO_WAIT) for threads in "18")
        self.assertEqual(one.sids(), [1] * 12)
        self.assertIn(f"the first secrets of {capture} come after packet 150", many.stderr)
        assert_same_logs(one, many)

    def test_a_watch_reads_the_secrets_of_each_file_first(self):
        inbox = new_directory()
        (inbox / "1.pcapng").write_bytes(pcapng(PADDING[:1]))
        (inbox / "2.pcapng").write_bytes(pcapng([*self.blocks, secrets_block(self.log)]))
        watch = Engine(self, GATE, "-v", "-r", inbox, "--pcap-file-continuous", *NO_WAIT,
                       yaml="pcap-file: {delay: 0}\n")
        self.assertEqual(len(watch.wait_for_events("alert", 12)), 12)
        self.assertNotIn("too late", watch.said())

    def test_a_watch_reads_once_what_it_cannot_follow(self):
        half = self.log.index(b"\n", len(self.log) // 2)
        watch = Engine(self, GATE, "-v", "-r", self.capture.parent, "--pcap-file-continuous",
                       "--tls-keys", write("keys.gz", gzip.compress(self.log[:half])),
                       "--tls-keys", write("keys.pcapng", pcapng([secrets_block(self.log[half:])])),
                       yaml="pcap-file: {delay: 0}\n")
        self.assertNotIn("not a secret", watch.said())
        self.assertEqual(len(watch.wait_for_events("alert", 12)), 12)

    def test_a_key_log_is_not_mistaken_for_a_capture(self):
        self.assertIn("but a key log; name it with --tls-keys",
                      inspect(write("keys", self.log), status=1).stderr)

    def test_in_a_pipe_a_flow_waits_for_its_secrets(self):
        lines = self.log.splitlines(keepends=True)
        blocks = [secrets_block(b"# more follow"), *self.blocks]
        for index, line in enumerate(lines):
            blocks.insert(min(len(blocks), 150 + index * len(self.blocks) // len(lines)),
                          secrets_block(line))
        capture = write("late", pcapng(blocks))

        def piped(*options):
            logs = new_directory()
            with capture.open("rb") as source:
                succeed(HORNBILL, "-r", "-", "-l", logs, "-S", write("r", GATE), "--include",
                        write("outputs.yaml", OUTPUTS), *options, stdin=source)
            return Run("", "", logs)

        run = piped("--threads", "1")
        self.assertEqual((run.sids(), digests(run)), ([1] * 12, [DIGEST] * 12))
        self.assertEqual([event["tls"]["subject"] for event in run.events("tls")],
                         [f"CN={NAME}"] * 12)
        assert_same_logs(run, piped("--threads", "5"))
        self.assertIn("no_key", outcomes(piped(*NO_WAIT)))


class Sensor(LiveTest):
    def test_follows_its_key_log_and_wakes_a_flow_that_has_gone_quiet(self):
        host, log = self.new_host(), new_directory() / "keys.log"
        with host.entered():
            sensor = Engine(self, GATE, "-i", "lo", "-k", "none", "--tls-keys", log, "--set",
                            "app-layer.protocols.tls.key-wait=60")
            recording = self.enterContext(Recording())
            port = recording.serve(serve_http)
        self.assertIn("is not there yet", sensor.said())

        def append(path, lines):
            with path.open("ab") as file:
                file.write(lines)

        def in_halves(lines):
            append(log, lines[:100])
            sensor.ctl("dump-counters")
            append(log, lines[100:])

        def after_rotation(lines):
            log.rename(log.with_suffix(".1"))
            log.write_bytes(lines)

        for number, deliver in enumerate([in_halves, log.write_bytes, after_rotation,
                                          lambda lines: append(log.with_suffix(".1"), lines)]):
            recording.keys.write_bytes(b"")
            with host.entered():
                recording.curl(port, f"https://{NAME}/gate{number}")
            sensor.ctl("dump-counters")
            deliver(recording.keys.read_bytes())
            self.assertEqual(sensor.wait_for_events("alert", number + 1)[-1]["http"]["url"],
                             f"/gate{number}")
        self.assertEqual(sensor.stop()["decryption"]["flows"], 4)
