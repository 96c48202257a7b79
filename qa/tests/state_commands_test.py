"""The control socket's commands about datasets, host bits, flows and memory caps."""

import base64
import json
import os
import socket
import unittest

from harness import new_directory, sample, write
from hosts import wait_for
from live_harness import CLIENT, PATIENCE_S, SERVER, Engine, LiveTest
from packets import Capture, dns_query

LISTS = new_directory()
(LISTS / "fixed.txt").write_text(base64.b64encode(b"fixed").decode() + "\n")
(LISTS / "known.json").write_text('[{"word": "first"}]')
RULES = "".join(f"alert udp any any -> any any ({options}; sid:{sid};)\n" for sid, options in [
    (1, 'content:"mark"'),
    (2, "dns.query; dataset:isset,words,type string,state words.txt"),
    (3, f"dns.query; dataset:isset,fixed,type string,load {LISTS}/fixed.txt"),
    (4, 'content:"note"; ip.src; dataset:set,noted,type ip,save noted.txt'),
    (5, 'content:"knock"; hostbits:isset,blocked,src'),
    (6, 'content:"block"; hostbits:set,blocked,src'),
    (7, f"dns.query; dataset:isset,known,type string,load {LISTS}/known.json,format json,"
        "context_key known,value_key word"),
])


class Client:
    """Speaks as `suricatasc` does."""

    def __init__(self, test, engine):
        self.socket = test.enterContext(socket.socket(socket.AF_UNIX))
        self.socket.settimeout(PATIENCE_S)
        self.socket.connect(str(engine.socket))
        self.replies = test.enterContext(self.socket.makefile())
        self.exchange({"version": "0.2"})

    def exchange(self, request):
        self.socket.sendall(json.dumps(request).encode() + b"\n")
        return json.loads(self.replies.readline())

    def __call__(self, command, **arguments):
        reply = self.exchange({"command": command, "arguments": arguments})
        return reply["return"], reply["message"]


def word(text, name="words"):
    return {"setname": name, "settype": "string",
            "datavalue": base64.b64encode(text.encode()).decode()}


class Commands:
    """For an `engine` that inspects what `send` is given."""

    def alerts_on(self, *texts):
        """Those that these datagrams raise, and last that of a mark after them."""
        earlier = len(self.engine.events("alert"))
        self.send([dns_query(text) for text in (*texts, "mark")])

        def news():
            return self.engine.events("alert")[earlier:]

        wait_for(lambda: any(each["alert"]["signature_id"] == 1 for each in news()), "the mark")
        return news()

    def sids_on(self, *texts):
        return [each["alert"]["signature_id"] for each in self.alerts_on(*texts)][:-1]

    def test_datasets(self):
        ask = Client(self, self.engine)
        self.assertEqual(ask("dataset-add", **word("evil")), ("OK", "data added"))
        self.assertEqual(ask("dataset-add", **word("evil")), ("OK", "data already in set"))
        ask("dataset-add", **word("extra", "fixed"))
        ask("dataset-add-json", **word("second", "known"), datajson='{"city":\n"Oslo"}')
        alerts = self.alerts_on("evil", "good", "extra", "note", "second")
        self.assertEqual([each["alert"]["signature_id"] for each in alerts], [2, 3, 4, 7, 1])
        self.assertEqual(alerts[3]["alert"]["context"], {"known": {"city": "Oslo"}})
        self.assertEqual(ask("dataset-lookup", setname="noted", settype="ip", datavalue=CLIENT),
                         ("OK", "item found in set"))

        ask("reload-rules")
        self.assertEqual(self.sids_on("evil", "extra", "fixed"), [2, 3])
        self.assertEqual(ask("dataset-dump"), ("OK", "datasets dump done"))
        self.assertEqual((self.engine.logs / "words.txt").read_text(), "ZXZpbA==\n")
        self.assertEqual((self.engine.logs / "noted.txt").read_text(), f"{CLIENT}\n")

        self.assertEqual(ask("dataset-remove", **word("evil")), ("OK", "data removed"))
        self.assertEqual(ask("dataset-clear", setname="fixed", settype="string"),
                         ("OK", "dataset cleared"))
        self.assertEqual(self.sids_on("evil", "fixed"), [])

    def test_host_bits_flows_and_caps(self):
        ask = Client(self, self.engine)
        flow_id = self.alerts_on("knock")[0]["flow_id"]
        self.assertEqual(self.engine.ctl("get-flow-stats-by-id", str(flow_id)) | {"age": 0}, {
            "pkts_toserver": 2, "bytes_toserver": 129, "pkts_toclient": 0, "bytes_toclient": 0,
            "age": 0})
        self.assertEqual(ask("get-flow-stats-by-id", flow_id=flow_id + 1), ("NOK", "Not found"))

        self.assertEqual(self.engine.ctl("add-hostbit", CLIENT, "blocked", "3600"), "hostbit added")
        self.assertEqual(self.sids_on("knock"), [5])
        (bit,) = ask("list-hostbit", ipaddress=CLIENT)[1]["hostbits"]
        self.assertEqual(bit["name"], "blocked")
        self.assertAlmostEqual(bit["expire"], 3570, delta=30)
        self.assertEqual(ask("list-hostbit", ipaddress=SERVER)[1], {"count": 0, "hostbits": []})
        self.assertEqual(self.sids_on("block"), [6])
        self.assertEqual(ask("remove-hostbit", ipaddress=CLIENT, hostbit="blocked"),
                         ("OK", "hostbit removed"))
        self.assertEqual(self.sids_on("knock"), [])

        self.assertRegex(ask("memcap-set", config="flow", memcap="1")[1], "less than the memory in")
        for given, shown in (("0", "unlimited"), ("1.5 GiB", "1536mb")):
            self.engine.ctl("memcap-set", "flow", given)
            self.assertEqual(ask("memcap-show", config="flow"), ("OK", {"value": shown}))
            self.assertEqual(self.sids_on("fixed"), [3])
        self.assertIn({"name": "defrag", "value": "32mb"}, ask("memcap-list")[1])
        self.engine.stop()


class OnWatchedDirectory(Commands, unittest.TestCase):
    def setUp(self):
        self.inbox = new_directory()
        self.engine = Engine(self, RULES, "-v", "-r", self.inbox, "--pcap-file-continuous",
                             yaml="pcap-file: {delay: 0, poll-interval: 0}\n")

    def send(self, datagrams):
        capture = Capture()
        for data in datagrams:
            capture.between(CLIENT, SERVER).udp(4000, 53, data)
        path = write("next.pcap", capture.pcap())
        path.rename(self.inbox / path.parent.name)


class OnSensor(Commands, LiveTest):
    def setUp(self):
        self.make_network()
        self.engine = self.sensor(RULES, "--af-packet=eth0")
        # With no one listening, ICMP errors would come back.
        self.enterContext(self.server.socket(socket.AF_INET, socket.SOCK_DGRAM)).bind((SERVER, 53))
        self.sender = self.connection(SERVER, 53, socket.SOCK_DGRAM)

    def send(self, datagrams):
        for data in datagrams:
            self.sender.send(data)


class BetweenCaptures(unittest.TestCase):
    def setUp(self):
        self.engine = Engine(self, RULES)
        self.ask = Client(self, self.engine)

    def test_datasets_last_and_the_latest_file_is_known(self):
        self.engine.ctl("dataset-add", "noted", "ip", "192.0.2.1")
        capture = write("old.pcap", sample().read_bytes())
        os.utime(capture, (0, 1_500_000_000.25))
        self.assertEqual(self.ask("pcap-last-processed"), ("OK", 0))
        self.engine.ctl("pcap-file", capture, new_directory())
        wait_for(lambda: self.ask("pcap-last-processed")[1] == 1_500_000_000_250, "the capture")
        self.engine.stop()
        self.assertEqual((self.engine.logs / "noted.txt").read_text(), "192.0.2.1\n")

    def test_refusals(self):
        for command, arguments, reason in [
            ("dataset-add", word("a", "absent"), "set not found or wrong type"),
            ("dataset-add", word("a", "noted"), "set not found or wrong type"),
            ("dataset-add", word("a") | {"datavalue": "a.com"}, "not a string in base64"),
            ("dataset-add-json", word("a", "known") | {"datajson": '{"a"'}, "not a JSON object"),
            ("dataset-remove", word("a"), "not in the set"),
            ("dataset-lookup", word("a"), "item not found in set"),
            ("add-hostbit", {"ipaddress": "10.0", "hostbit": "a", "expire": 1}, "invalid address"),
            ("add-hostbit", {"ipaddress": CLIENT, "hostbit": "blocked"}, "expire must be given"),
            ("remove-hostbit", {"ipaddress": CLIENT, "hostbit": "other"}, "hostbit not found"),
            ("get-flow-stats-by-id", {"flow_id": "1"}, "flow_id must be given"),
            ("memcap-list", {}, "no capture is being read"),
        ]:
            with self.subTest(reason):
                status, message = self.ask(command, **arguments)
                self.assertEqual(status, "NOK")
                self.assertIn(reason, message)
