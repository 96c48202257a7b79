"""Every EVE record is valid against Suricata's schema."""

import json
import unittest
from collections import Counter

from harness import ET_OPEN, SHARED, hornbill, needs_shared, shared_capture, write

MOST_OPTIONS = """\
%YAML 1.1
---
outputs:
  - eve-log:
      enabled: yes
      filename: eve.json
      ethernet: yes
      community-id: yes
      pcap-file: yes
      suricata-version: yes
      xff: {enabled: yes, mode: extra-data, deployment: reverse, header: X-Forwarded-For}
      types:
        - alert:
            payload: yes
            payload-printable: yes
            payload-length: yes
            packet: yes
            http-body: yes
            http-body-printable: yes
            tagged-packets: yes
            verdict: yes
            metadata:
              app-layer: yes
              flow: yes
              rule: {metadata: yes, raw: yes, reference: yes}
        - anomaly:
            types: {decode: yes, stream: yes, applayer: yes}
            packethdr: yes
        - http: {extended: yes, dump-all-headers: both}
        - dns: {formats: [detailed, grouped]}
        - mdns
        - tls: {extended: yes, session-resumption: yes}
        - files: {force-hash: [md5, sha1, sha256]}
        - frame
        - netflow
        - arp
        - smtp: {extended: yes}
        - dhcp: {extended: yes}
        - ftp
        - nfs
        - pop3
        - quic
        - rfb
        - sip
        - ssh
        - stats: {totals: yes}
        - flow
app-layer:
  protocols:
    tls: {ja3-fingerprints: yes, ja4-fingerprints: yes}
"""

MORE_RULES = """\
alert dns any any -> any any (dns.query; content:"goo"; flowint:seen,+,1; sid:1;)
alert tls any any -> any any (tls.sni; content:"goo"; flowbits:set,seen; tag:session,2,packets; \
sid:2;)
alert http any any -> any any (http.host; pcre:"/^(\\w+)/,flow:site"; target:dest_ip; sid:3;)
"""


def eve_schema():
    schema = json.loads((SHARED / "config/eve-schema.json").read_bytes())
    # The schema forgets these kinds of mDNS record, which Suricata itself writes just as we do.
    for section in ("answers", "authorities", "additionals"):
        record = schema["properties"]["mdns"]["properties"][section]["items"]["properties"]
        for kind in ("a", "aaaa", "nsec", "opt", "srv"):
            record.setdefault(kind, {})
    # It also lacks Hornbill's own counters, and those that came with Suricata 8.0.9.
    stats = schema["properties"]["stats"]["properties"]
    stats.update(unseen={}, decryption={}, transform={})
    stats["detect"]["properties"].update(thresholds={})
    stats["flow"]["properties"].update(elephant_toclient={}, elephant_toserver={})
    stats["tcp"]["properties"].update(asymmetric_sessions={}, reassembly_region_cap={})
    return schema


@needs_shared
class Schema(unittest.TestCase):
    def test_records_with_most_options_on(self):
        from jsonschema import Draft7Validator

        options = ["--include", write("options.yaml", MOST_OPTIONS),
                   "-r", shared_capture("mixed-1")]
        events = hornbill(*ET_OPEN, *options).events()
        run = hornbill("-S", write("more.rules", MORE_RULES), "--init-errors-fatal", *options)
        events += run.events("alert") + run.events("packet")

        self.assertLessEqual({"alert", "anomaly", "dns", "flow", "http", "mdns", "packet", "stats",
                              "tls"}, {event["event_type"] for event in events})
        self.assertLessEqual({"community_id", "ether", "metadata", "packet", "payload"},
                             {key for event in events for key in event})
        validator = Draft7Validator(eve_schema())
        faults = Counter(f"{event['event_type']} at {error.json_path}: {error.message[:200]}"
                         for event in events for error in validator.iter_errors(event))
        self.assertFalse(faults.most_common(10))
