"""What is inside TLS is inspected as if it were in the clear."""

import hashlib
import re
import socket
import ssl
import struct
import unittest

from harness import new_directory, succeed, write
from packets import dns_query, http_request, http_response, sized, windows_executable
from tls_harness import (BODY, DIGEST, GATE, NAME, TLS12, Recording, Talk, decrypt, digests, fetch,
                         identity, inspect, outcomes, pass_on, read_up_to, serve_http,
                         server_context, urls)


def tshark(recording, field, *options):
    text = succeed("tshark", "-n", "-r", write("tls.pcap", recording.pcap()), "-o",
                   f"tls.keylog_file:{recording.keys}", "-T", "fields", "-e", field, *options)
    return re.findall(r"[^,\s]+", text)


def h2_frame(kind, flags, stream, body=b""):
    return len(body).to_bytes(3, "big") + struct.pack("!BBI", kind, flags, stream) + body


class RealConnections(unittest.TestCase):
    def assert_as_tshark(self, recording, wanted_urls, wanted_digests):
        run = decrypt(recording)
        objects = new_directory()
        self.assertEqual(tshark(recording, "http.request.uri", "--export-objects",
                                f"http,{objects}"), wanted_urls)
        self.assertEqual(urls(run), wanted_urls)
        self.assertEqual([hashlib.sha256(path.read_bytes()).hexdigest()
                          for path in objects.iterdir()], wanted_digests)
        self.assertEqual(digests(run), wanted_digests)
        self.assertEqual(len(run.sids()), sum(url.startswith("/gate") for url in wanted_urls))
        self.assertEqual(run.events("anomaly"), [])
        self.assertNotIn("TLS flows", run.stderr)
        return run

    def test_every_suite(self):
        tls13 = ["TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256",
                 "TLS_AES_128_CCM_SHA256", "TLS_AES_128_CCM_8_SHA256"]
        cbc = ["AES128-SHA", "AES256-SHA", "AES128-SHA256", "AES256-SHA256",
               "ECDHE-RSA-AES256-SHA384"]
        aead = ["ECDHE-RSA-AES128-GCM-SHA256", "AES256-GCM-SHA384", "ECDHE-RSA-CHACHA20-POLY1305",
                "AES128-CCM", "AES256-CCM", "AES128-CCM8", "AES256-CCM8"]
        site, wanted = new_directory(), []
        with Recording() as recording:
            for mac_order, suites in (([], tls13 + aead + cbc), (["-no_etm"], cbc)):
                _, port = recording.openssl_server(
                    "-HTTP", "-cipher", "ALL:@SECLEVEL=0", "-ciphersuites", ":".join(tls13),
                    *mac_order, key="rsa:2048", cwd=site)
                relay = recording.relay(port)
                for suite in suites:
                    wanted.append(f"/gate-{suite}{''.join(mac_order)}")
                    (site / wanted[-1][1:]).write_bytes(http_response(BODY))
                    choice = (["--tls13-ciphers", suite] if suite in tls13
                              else ["--tls-max", "1.2", "--ciphers", f"{suite}:@SECLEVEL=0"])
                    recording.curl(relay, f"https://{NAME}{wanted[-1]}", *choice)
        run = self.assert_as_tshark(recording, wanted, [DIGEST] * len(wanted))
        self.assertEqual([event["tls"]["subject"] for event in run.events("tls")],
                         [f"CN={NAME}"] * len(wanted))

    def test_resumption_retry_early_data_key_update_and_renegotiation(self):
        session, wanted = new_directory() / "session", []
        recording = self.enterContext(Recording())

        def exchange(server, client, name, is_sent=False):
            wanted.append(f"/gate-{name}")
            if not is_sent:
                client.stdin.write(http_request(wanted[-1]))
            read_up_to(server, wanted[-1].encode())
            server.stdin.write(http_response(b"answer\n"))
            read_up_to(client, b"answer")

        def hang_up(server, client):
            client.stdin.close()
            client.wait()
            read_up_to(server, b"CONNECTION CLOSED")
            recording.settle()

        server, port = recording.openssl_server("-early_data", "-client_renegotiation")
        relay = recording.relay(port)
        for version in ("-tls1_2", "-tls1_3"):
            client = recording.openssl_client(relay, version, "-sess_out", session)
            exchange(server, client, f"first{version}")
            client.stdin.write(b"R\n" if version == "-tls1_2" else b"K\n")
            read_up_to(client, b"RENEGOTIATING" if version == "-tls1_2" else b"KEYUPDATE")
            exchange(server, client, f"with-new-keys{version}")
            hang_up(server, client)
            client = recording.openssl_client(relay, version, "-sess_in", session, "-sess_out",
                                              session)
            read_up_to(client, b"Reused")
            exchange(server, client, f"resumed{version}")
            hang_up(server, client)

        early = write("early", http_request("/gate-early"))
        client = recording.openssl_client(relay, "-sess_in", session, "-early_data", early)
        read_up_to(client, b"Early data was accepted")
        exchange(server, client, "early", is_sent=True)
        hang_up(server, client)

        server, port = recording.openssl_server("-groups", "P-384")
        client = recording.openssl_client(recording.relay(port), "-groups", "X25519:P-384")
        exchange(server, client, "after-retry")
        hang_up(server, client)

        # Another server cannot read the ticket, so the client says it all again.
        client = recording.openssl_client(recording.relay(port), "-sess_in", session,
                                          "-early_data", early)
        read_up_to(client, b"Early data was rejected")
        wanted.append("/gate-early")
        exchange(server, client, "again")
        hang_up(server, client)

        answer = hashlib.sha256(b"answer\n").hexdigest()
        run = self.assert_as_tshark(recording, wanted, [answer] * (len(wanted) - 1))
        self.assertEqual([event["http"].get("status") for event in run.events("http")][-2:],
                         [None, 200])

    def test_http2(self):
        def serve(connection):
            with server_context(["h2"]).wrap_socket(connection, server_side=True) as inside:
                inside.sendall(h2_frame(4, 0, 0))
                with inside.makefile("rb") as frames:
                    frames.read(24)
                    while (header := frames.read(9))[3] != 1:
                        frames.read(int.from_bytes(header[:3], "big"))
                    inside.sendall(h2_frame(4, 1, 0) + h2_frame(1, 4, 1, b"\x88") + b"".join(
                        h2_frame(0, at == 30_000, 1, BODY[at:at + 10_000])
                        for at in range(0, len(BODY), 10_000)))
                    frames.read()

        with Recording() as recording:
            recording.curl(recording.relay(recording.serve(serve), 4711), f"https://{NAME}/gate")
        run = decrypt(recording)
        self.assertEqual(urls(run), tshark(recording, "http2.headers.path", "-d",
                                           "tcp.port==4711,tls"))
        self.assertEqual((urls(run), digests(run), run.sids()), (["/gate"], [DIGEST], [1]))
        self.assertEqual(run.events("tls")[0]["tls"]["server_alpns"], ["h2"])

    def test_after_connect_to_a_proxy_with_and_without_tls(self):
        recording = self.enterContext(Recording())
        origin = recording.serve(serve_http)

        def tunnel(client):
            while b"\r\n\r\n" not in client.recv(4096):
                pass
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection(("127.0.0.1", origin)) as server:
                pass_on(client, server)

        def secure_tunnel(client):
            with server_context().wrap_socket(client, server_side=True) as inside:
                tunnel(inside)

        for scheme, proxy in (("http", tunnel), ("https", secure_tunnel)):
            relay = recording.relay(recording.serve(proxy), 3128)
            recording.curl(None, f"https://{NAME}/gate-{scheme}", "--proxy-insecure", "--proxy",
                           f"{scheme}://127.0.0.1:{relay}")
        run = decrypt(recording)
        self.assertEqual([(event["http"]["url"], event.get("decrypted"))
                          for event in run.events("http")],
                         [(f"{NAME}:443", None), ("/gate-http", True),
                          (f"{NAME}:443", True), ("/gate-https", True)])
        self.assertEqual((run.sids(), digests(run)), ([1, 1], [DIGEST] * 2))
        self.assertEqual(outcomes(run), ["http", "http"])

    def test_mail_and_files_after_starttls(self):
        recording = self.enterContext(Recording())

        def serve(connection, answers):
            def answer_up_to(end, last):
                with end.makefile("rb") as lines:
                    while (verb := lines.readline()[:4].strip()) and answers.get(verb) is not None:
                        end.sendall(answers[verb] + b"\r\n")
                        while verb == b"DATA" and lines.readline() != b".\r\n":
                            pass
                        if verb in (b"DATA", b"RETR"):
                            end.sendall(b"250 done\r\n")
                        if verb in last:
                            return

            connection.sendall(b"220 ready\r\n")
            answer_up_to(connection, [b"STAR", b"AUTH"])
            with server_context().wrap_socket(connection, server_side=True) as inside:
                answer_up_to(inside, [b"QUIT"])

        def send_file(connection):
            with server_context().wrap_socket(connection, server_side=True) as inside:
                inside.sendall(BODY)
                inside.unwrap()

        smtp = {b"EHLO": b"250-mail\r\n250 STARTTLS", b"STAR": b"220 go", b"MAIL": b"250 ok",
                b"RCPT": b"250 ok", b"DATA": b"354 go", b"QUIT": b"221 bye"}
        data_port = recording.relay(recording.serve(send_file), None)
        ftp = {b"AUTH": b"234 go", b"USER": b"230 in", b"PBSZ": b"200 ok", b"PROT": b"200 ok",
               b"PWD": b'257 "/"', b"EPSV": b"229 ok (|||%d|)" % data_port, b"TYPE": b"200 ok",
               b"SIZE": b"213 %d" % len(BODY), b"RETR": b"150 go", b"QUIT": b"221 bye"}
        port = recording.relay(recording.serve(lambda end: serve(end, smtp)), 587)
        recording.curl(port, f"smtp://{NAME}/me", "--ssl-reqd", "--mail-from", "a@example.test",
                       "--mail-rcpt", "b@example.test", "--upload-file",
                       write("mail", "Subject: gate\r\n\r\nOpen it.\r\n"))
        port = recording.relay(recording.serve(lambda end: serve(end, ftp)), 21)
        recording.curl(None, f"ftp://127.0.0.1:{port}/loot.bin", "--ssl-reqd")

        run = decrypt(recording, rules="""
            alert smtp any any -> any 25 (email.subject; content:"gate"; sid:1;)
            alert ftp any any -> any 21 (ftp.command_data; content:"loot"; sid:2;)""")
        self.assertEqual(run.sids(), [1, 2, 2])
        self.assertIn("<a@example.test>", [event["smtp"].get("mail_from")
                                           for event in run.events("smtp")])
        self.assertEqual([event["tls"].get("from_proto") for event in run.events("tls")],
                         ["smtp", "ftp", None])
        self.assertEqual([(event["fileinfo"]["filename"], event["fileinfo"]["sha256"])
                          for event in run.events("fileinfo")], [("loot.bin", DIGEST)])
        self.assertEqual(outcomes(run), ["smtp", "ftp", "ftp-data"])
        self.assertEqual([event for event in run.events("anomaly") if "decrypted" in event], [])

    def test_certificates_of_both_ends(self):
        with Recording() as recording:
            context = server_context()
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(identity("agent"))
            port = recording.relay(recording.serve(lambda end: serve_http(end, context)))
            recording.curl(port, f"https://{NAME}/", "--cert", identity("agent"))
        run = decrypt(recording, rules="""
            alert tls any any -> any any (tls.sni; content:"shop"; sid:1;)
            alert tls any 443 -> any any (tls.cert_subject; content:"CN=shop"; sid:2;)
            alert tls any any -> any 443 (tls.cert_subject; content:"CN=agent"; sid:3;)""")
        self.assertCountEqual(run.sids(), [1, 2, 3])
        [record] = [event["tls"] for event in run.events("tls")]
        self.assertEqual((record["version"], record["subject"], record["client"]["subject"]),
                         ("TLS 1.3", f"CN={NAME}", "CN=agent"))


class AsInTheClear(unittest.TestCase):
    RULES = r"""
        alert http any any -> any $HTTP_PORTS (http.uri; content:"/gate"; flowbits:set,in; sid:1;)
        alert http any 80 -> any any (flowbits:isset,in; file.data; content:"MZ"; depth:2; sid:2;)
        alert tcp any any -> any 80 (flow:established,to_server; content:"User-Agent: bot"; sid:3;)
        alert tcp any any -> any 80 (content:"GET /gate"; depth:9; sid:4;)
        alert tcp any any -> any 80 (dsize:>10; content:"POST"; depth:4; sid:5;)
        alert http any any -> any any (http.request_body; content:"pass="; sid:6;)
        alert http any any -> any any (http.stat_code; content:"404"; sid:7;)
        alert http any any -> any !80 (http.method; content:"GET"; sid:8;)
        alert http any any -> any 443 (http.method; content:"POST"; metadata:tls_state plaintext; \
            sid:9;)
        alert tcp any any -> any any (flags:S; sid:10;)
        alert http any any -> any any (frame:http1.request; content:"/missing"; sid:11;)
        alert tcp any any -> any any (app-layer-protocol:http; sid:12;)
        alert tcp any any -> any any (flow:only_stream; content:"across records"; sid:13;)
        alert tcp any any -> any any (flags:F+; sid:14;)
        alert ip any any -> any any (sid:15;)
        alert tcp any any -> any any (stream_size:server,=,1; content:"GET"; depth:3; sid:16;)"""

    @staticmethod
    def browse(talk):
        talk.client(http_request("/gate.php", "User-Agent: bot"))
        talk.server(http_response(windows_executable()))
        request = http_request("/missing", body=b"user=a&pass=b across records")
        talk.client(request[:-5]).client(request[-5:]).server(http_response(status="404 No"))

    def test_the_same_alerts_records_and_files(self):
        clear, secure = Recording(), Recording()
        self.browse(Talk(clear, 80))
        self.browse(Talk(secure, 443).start_tls())
        for mode in ([], ["--simulate-ips"]):
            with self.subTest(mode):
                one = inspect(write("clear.pcap", clear.pcap()), *mode, rules=self.RULES)
                other = decrypt(secure, *mode, rules=self.RULES)
                self.assertEqual(set(one.sids()), {*range(1, 17)} - {8, 9})
                self.assertCountEqual(other.sids(), one.sids())
                for kind in ("http", "fileinfo"):
                    self.assertEqual([event[kind] for event in other.events(kind)],
                                     [event[kind] for event in one.events(kind)])
                self.assertEqual({event["alert"]["signature_id"] for event in other.events("alert")
                                  if not event.get("decrypted")}, {10, 14, 15})
                self.assertFalse([event for event in one.events() if "decrypted" in event])

    def test_what_an_alert_says(self):
        fetch(recording := Recording(), port=8443)
        run = decrypt(recording, rules="""
            alert tls any any -> any any (tls.sni; content:"shop"; flowbits:set,shop; sid:1;)
            alert http any any -> any 8443 (flowbits:isset,shop; http.uri; content:"gate"; sid:2;)
            alert tls any any -> any any (content:"GET /gate"; sid:3;)""")
        self.assertEqual([(alert["app_proto"], alert["dest_port"], alert.get("decrypted"))
                          for alert in run.events("alert")],
                         [("tls", 8443, None), ("http", 8443, True)])
        self.assertRegex(run.events("alert")[1]["payload_printable"], "^GET /gate.php")
        self.assertEqual(re.findall(r":0\] (.*) \[\*\*\]", (run.logs / "fast.log").read_text()),
                         ["(null)", "(null) (decrypted)"])
        [flow] = run.events("flow")
        self.assertEqual((flow["app_proto"], flow["decrypted"], flow["app_proto_decrypted"]),
                         ("tls", True, "http"))
        self.assertEqual({event["flow_id"] for event in run.events() if "flow_id" in event},
                         {flow["flow_id"]})

    def test_other_protocols(self):
        recording = Recording()
        Talk(recording, 853).start_tls().client(sized(2, dns_query("gate.example.test")))
        connect = b"\x00\x04MQTT\x04\x02\x00\x3c" + sized(2, b"gate")
        Talk(recording, 8883).start_tls(version=TLS12).client(b"\x10" + sized(1, connect))
        (Talk(recording, 465).start_tls().server(b"220 mail\r\n").client(b"EHLO gate\r\n")
         .server(b"250 ok\r\n"))
        (Talk(recording, 110).server(b"+OK\r\n").client(b"STLS\r\n").server(b"+OK\r\n").start_tls()
         .client(b"USER gate\r\n").server(b"+OK\r\n"))
        upgrade = ["Upgrade: websocket", "Connection: Upgrade"]
        (Talk(recording, 443).start_tls().client(http_request("/", *upgrade))
         .server(b"HTTP/1.1 101 Go\r\nUpgrade: websocket\r\n\r\n").server(b"\x81\x04gate"))
        Talk(recording, 4444).start_tls().client(b"\xfe\xfe gate").server(b"\xfe\xfe open")
        run = decrypt(recording, rules="""
            alert dns any any -> any 53 (dns.query; content:"gate"; sid:1;)
            alert mqtt any any -> any 1883 (mqtt.connect.clientid; content:"gate"; sid:2;)
            alert smtp any any -> any 25 (smtp.helo; content:"gate"; sid:3;)
            alert pop3 any any -> any 110 (content:"USER gate"; sid:4;)
            alert websocket any 80 -> any any (websocket.payload; content:"gate"; sid:5;)
            alert tcp any any -> any 4444 (content:"|fe| gate"; sid:6;)""")
        self.assertCountEqual(run.sids(), range(1, 7))
        self.assertEqual(outcomes(run), ["dns", "mqtt", "smtp", "pop3", "websocket", "failed"])

    def test_inline_it_drops_the_packet_that_ends_the_record_and_the_flow(self):
        fetch(recording := Recording())
        for rule in ('http any any -> any any (http.uri; content:"/gate";',
                     'tcp any any -> any any (dsize:>9; content:"/gate";'):
            run = decrypt(recording, "--simulate-ips", rules=f"drop {rule} sid:1;)")
            [alert], [flow] = run.events("alert"), run.events("flow")
            drop = run.events("drop")[0]
            self.assertEqual((alert["alert"]["action"], flow["flow"]["action"]),
                             ("blocked", "drop"))
            self.assertEqual((drop["pcap_cnt"], drop["dest_port"]), (alert["pcap_cnt"], 443))
            self.assertGreater(drop["drop"]["len"], 40 + len(http_request("/gate.php")))

    def test_a_pass_rule_on_the_handshake_covers_the_inside(self):
        fetch(recording := Recording())
        run = decrypt(recording, rules=GATE + 'pass tls any any -> any any (tls.sni; '
                      'content:"shop"; sid:2;)')
        self.assertEqual((run.sids(), urls(run)), ([], ["/gate.php"]))

    def test_a_pass_rule_without_content_goes_by_the_real_port(self):
        fetch(recording := Recording())
        for rule, sids in (("tcp any any <> any 443 (flow:established;", []),
                           ("tcp any any -> any 443 (flow:established,to_server;", []),
                           ("tcp any 443 -> any any (flow:established,to_client;", [1]),
                           ("tcp any any <> any 80 (flow:established;", [1]),
                           ("http any any -> any 443 (", []),
                           ("http any any -> any 80 (", [1])):
            with self.subTest(rule):
                self.assertEqual(decrypt(recording, rules=f"{GATE}pass {rule} sid:2;)").sids(),
                                 sids)

    def test_rules_on_a_protocol_in_the_wrong_place_spare_https(self):
        recording = Recording()
        fetch(recording)
        Talk(recording, 4444).start_tls().client(b"\xfe\xfe gate").server(b"\xfe\xfe open")
        rules = """
            alert tcp any any -> any any (app-layer-protocol:!tls; sid:1;)
            alert http any any -> any 443 (sid:2;)
            alert tcp any any -> any 443 (app-layer-protocol:http; sid:3;)
            alert tcp any any -> any 80 (app-layer-protocol:http; sid:4;)
            alert tcp any any -> any 443 (app-layer-protocol:!tls; content:"/gate"; sid:5;)"""
        self.assertEqual(set(decrypt(recording, rules=rules).sids()), {4, 5})
        Talk(clear := Recording(), 443).client(http_request("/gate")).server(http_response())
        self.assertEqual(set(inspect(write("clear.pcap", clear.pcap()), rules=rules).sids()),
                         {1, 2, 3, 5})

    def test_encryption_handling_concerns_only_what_stays_encrypted(self):
        recording = Recording()
        fetch(recording)
        keys = recording.keys.read_bytes()
        fetch(recording, "/gate-without-key")
        recording.keys.write_bytes(keys)
        for handling, last_state in (("bypass", "bypassed"), ("full", "closed")):
            run = decrypt(recording, "--set",
                          f"app-layer.protocols.tls.encryption-handling={handling}")
            self.assertEqual((urls(run), run.sids()), (["/gate.php"], [1]))
            self.assertEqual([flow["flow"]["state"] for flow in run.events("flow")],
                             ["closed", last_state])

    def test_the_depth_counts_plaintext(self):
        fetch(recording := Recording(), body=BODY)
        whole = len(http_response(BODY))
        for depth, state in ((whole, "CLOSED"), (whole - 1, "TRUNCATED")):
            run = decrypt(recording, "--set", f"stream.reassembly.depth={depth}")
            self.assertEqual([event["fileinfo"]["state"] for event in run.events("fileinfo")],
                             [state])
            self.assertEqual(run.events("stats")[-1]["stats"]["tcp"]["stream_depth_reached"],
                             state == "TRUNCATED")

    def test_nesting_ends(self):
        recording = Recording()
        for layers in (3, 4):
            talk = Talk(recording, 443)
            for _ in range(layers):
                talk.start_tls()
            talk.client(http_request(f"/gate{layers}")).server(http_response())
        run = decrypt(recording)
        self.assertEqual(urls(run), ["/gate3"])
        self.assertIn("1 flows were encrypted more than three times over", run.stderr)
