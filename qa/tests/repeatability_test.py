"""The same capture gives the same bytes, with any number of workers."""

import random
import unittest

from harness import (ET_OPEN, assert_same_logs, hornbill, needs_shared, reference_run,
                     shared_capture, write)
from packets import Capture, http_request

WORKERS = ("1", "2", "5")

# The outcome of each rule depends on what happened before between other hosts.
STATE_RULES = [
    ("udp", 'content:"count"; threshold:type both, track by_src, count 3, seconds 2'),
    ("udp", 'content:"count"; threshold:type limit, track by_dst, count 2, seconds 1'),
    ("udp", 'content:"count"; threshold:type threshold, track by_rule, count 7, seconds 5'),
    ("udp", 'content:"count"; threshold:type limit, track by_both, count 1, seconds 3'),
    ("udp", 'content:"count"; detection_filter:track by_dst, count 4, seconds 2'),
    ("http", 'http.uri; content:"count"; threshold:type threshold, track by_src, count 2, '
             'seconds 9'),
    ("udp", 'content:"raise"; xbits:set,source,track ip_src,expire 2'),
    ("udp", 'content:"lower"; xbits:unset,source,track ip_src'),
    ("udp", 'content:"probe"; xbits:isset,source,track ip_src'),
    ("http", 'http.uri; content:"probe"; xbits:isnotset,source,track ip_src'),
    ("http", 'http.uri; content:"raise"; xbits:set,pair,track ip_pair,expire 5'),
    ("udp", 'content:"probe"; xbits:isset,pair,track ip_pair'),
    ("udp", 'content:"raise"; hostbits:toggle,server,dst'),
    ("http", 'http.uri; content:"probe"; hostbits:isset,server,dst'),
    ("udp", 'content:"watch"; tag:host,5,packets,src'),
    ("http", 'http.uri; content:"watch"; tag:host,1,seconds,dst'),
    ("dns", "flow:to_server; dns.query; dataset:set,names,type string,save names.txt"),
    ("http", "http.host; dataset:isset,names"),
    ("udp", 'content:"watch"; ip.src; dataset:set,watched,type ipv4,save watched.txt'),
    ("udp", 'content:"probe"; ip.src; dataset:isnotset,watched'),
]
SAVED = ("names.txt", "watched.txt")


def traffic_between_many_hosts():
    choose = random.Random(1)
    capture = Capture()
    for _ in range(4000):
        link = capture.between(f"192.0.2.{choose.randint(1, 24)}",
                               f"198.51.100.{choose.randint(1, 12)}")
        word, = choose.choices(["count", "raise", "lower", "probe", "watch"], [30, 10, 10, 30, 1])
        name = f"host{choose.randrange(500)}.example.com"
        kind = choose.random()
        if kind < 0.7:
            link.udp(capture.new_port(), 7000, word.encode())
        elif kind < 0.85:
            link.dns(name)
        else:
            link.http(http_request(f"/{word}", host=name))
        # Now and then, long enough for flows and bits to expire.
        capture.wait(90 if choose.random() < 0.002 else 0.002)
    return capture.pcap()


@needs_shared
class RealRules(unittest.TestCase):
    def check(self, name):
        for workers in WORKERS:
            with self.subTest(workers=workers):
                run = hornbill(*ET_OPEN, "-r", shared_capture(name), "--threads", workers)
                assert_same_logs(reference_run(name), run)

    def test_rule_traffic(self):
        self.check("rule-traffic")

    def test_real_traffic(self):
        self.check("mixed-1")


class StateAcrossHosts(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        rules = dict(enumerate(STATE_RULES, start=101))
        text = "".join(f"alert {protocol} any any -> any any ({options}; sid:{sid};)\n"
                       for sid, (protocol, options) in rules.items())
        cls.sids = set(rules)
        cls.arguments = ["-S", write("state.rules", text), "--init-errors-fatal",
                         "-r", write("state.pcap", traffic_between_many_hosts())]
        cls.single = hornbill(*cls.arguments, "--runmode", "single")

    def check(self, *options):
        for workers in WORKERS:
            with self.subTest(workers=workers):
                run = hornbill(*self.arguments, *options, "--threads", workers)
                assert_same_logs(self.single, run, also=SAVED)

    def test_the_traffic_exercises_every_rule(self):
        self.assertEqual(set(self.single.sids()), self.sids)
        self.assertTrue(self.single.events("packet"), "no packet was tagged")

    def test_steered_by_addresses(self):
        self.check("--set", "autofp-scheduler=ippair")

    def test_steered_by_addresses_and_ports(self):
        self.check()
