"""Real TLS connections on loopback, and captures of them that need no privileges."""

import contextlib
import functools
import hashlib
import os
import random
import select
import socket
import ssl
import struct
import subprocess
import threading

from harness import hornbill, new_directory, succeed, write
from packets import Capture, http_request, http_response

NAME = "shop.example.test"
CLIENT, SERVER = "10.0.0.1", "203.0.113.2"
PATIENCE_S = 20
TLS12 = ssl.TLSVersion.TLSv1_2
BODY = random.Random(1).randbytes(40_000)  # of three records
DIGEST = hashlib.sha256(BODY).hexdigest()
GATE = ('alert http any any -> any $HTTP_PORTS (flow:established,to_server; http.uri; '
        'content:"/gate"; sid:1;)\n')
OUTPUTS = """%YAML 1.1
---
outputs:
  - fast: {enabled: yes}
  - eve-log:
      enabled: yes
      types: [alert: {payload-printable: yes}, anomaly, drop, flow, stats, http2, dns, smtp, ftp,
              mqtt, pop3, websocket, http: {extended: yes}, tls: {extended: yes},
              files: {force-hash: [sha256]}]
"""


@functools.cache
def identity(name=NAME, key="ec"):
    """One file with a self-signed certificate and its key."""
    path = new_directory() / "identity.pem"
    kind = ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"] if key == "ec" else [key]
    path.write_text(succeed("openssl", "req", "-x509", "-newkey", *kind, "-nodes", "-keyout", "-",
                            "-subj", f"/CN={name}"))
    return path


def server_context(alpn=(), version=None):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(identity())
    context.maximum_version = version or context.maximum_version
    if alpn:
        context.set_alpn_protocols(alpn)
    return context


def block(kind, body):
    body += bytes(-len(body) % 4)
    return struct.pack("<II", kind, len(body) + 12) + body + struct.pack("<I", len(body) + 12)


def secrets_block(log):
    return block(10, b"KSLT" + struct.pack("<I", len(log)) + log)


def packet_blocks(pcap):
    blocks, at = [], 24
    while at < len(pcap):
        seconds, microseconds, size, _ = struct.unpack_from("<4I", pcap, at)
        time = divmod(seconds * 10**6 + microseconds, 1 << 32)
        blocks.append(block(6, struct.pack("<5I", 0, *time, size, size) + pcap[at + 16:][:size]))
        at += 16 + size
    return blocks


def pcapng(blocks):
    return (block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))
            + block(1, struct.pack("<HHI", 1, 0, 0)) + b"".join(blocks))


def pass_on(one, other, note=lambda from_one, data: None):
    """Joins two sockets until both have ended."""
    open_ends = {one: other, other: one}
    while open_ends and (ready := select.select(list(open_ends), [], [], PATIENCE_S)[0]):
        for end in ready:
            data = b""
            with contextlib.suppress(OSError):
                data = end.recv(65536)
            with contextlib.suppress(OSError):
                if data:
                    note(end is one, data)
                    open_ends[end].sendall(data)
                else:
                    socket.socket.shutdown(open_ends.pop(end), socket.SHUT_WR)


class Recording:
    """What was said on some connections, in order, and the secrets that the clients have logged."""

    def __init__(self):
        self.keys = new_directory() / "keys.log"
        self.keys.touch()
        self.turns = []  # the connection, whether its client speaks, and what
        self._ports = []
        self._threads = []
        self._closing = contextlib.ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closing.close()
        self.settle()

    def settle(self):
        while self._threads:
            self._threads.pop().join(PATIENCE_S)

    def new_connection(self, port):
        """Returns a function that notes its turns."""
        self._ports.append(port)
        number = len(self._ports) - 1
        return lambda from_client, data: self.turns.append((number, from_client, data))

    def serve(self, handler):
        """Calls it for each connection to a new port of loopback, and returns that port."""
        listener = self._closing.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._closing.callback(listener.shutdown, socket.SHUT_RDWR)

        def handle(connection):
            connection.settimeout(PATIENCE_S)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with connection, contextlib.suppress(OSError):
                handler(connection)

        def accept():
            with contextlib.suppress(OSError):
                while True:
                    thread = threading.Thread(target=handle, args=[listener.accept()[0]],
                                              daemon=True)
                    thread.start()
                    self._threads.append(thread)

        threading.Thread(target=accept, daemon=True).start()
        return listener.getsockname()[1]

    def relay(self, port, shown_port=443):
        """A port that leads to that one, and is recorded. Without `shown_port`, under its own."""
        def handler(client):
            note = self.new_connection(shown_port or client.getsockname()[1])
            with socket.create_connection(("127.0.0.1", port)) as server:
                server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                pass_on(client, server, note)

        return self.serve(handler)

    def openssl_server(self, *options, key="ec", cwd=None):
        """Returns the process and its port."""
        process = self.openssl("s_server", "-accept", "127.0.0.1:0", "-cert", identity(key=key),
                               *options, cwd=cwd)
        return process, int(read_up_to(process, b"ACCEPT").rsplit(b":", 1)[1])

    def openssl_client(self, port, *options):
        return self.openssl("s_client", "-connect", f"127.0.0.1:{port}", "-servername", NAME,
                            "-keylogfile", self.keys, *options)

    def openssl(self, *arguments, cwd=None):
        process = self._closing.enter_context(subprocess.Popen(
            ["timeout", str(3 * PATIENCE_S), "stdbuf", "-o0", "openssl", *arguments], bufsize=0,
            cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        self._closing.callback(process.terminate)
        return process

    def curl(self, port, url, *options):
        """Whatever the URL names, it connects to this port of loopback."""
        way = ["--connect-to", f"::127.0.0.1:{port}"] if port else []
        succeed("curl", "--disable", "--silent", "--show-error", "--insecure", "--output",
                os.devnull, *way, *options, url,
                env={"PATH": os.environ["PATH"], "SSLKEYLOGFILE": self.keys})
        self.settle()

    def pcap(self):
        capture = Capture()
        link, connections = capture.between(CLIENT, SERVER), {}
        last_turns = {number: index for index, (number, *_) in enumerate(self.turns)}
        for index, (number, from_client, data) in enumerate(self.turns):
            if number not in connections:
                connections[number] = link.tcp(self._ports[number])
            connection = connections[number]
            (connection.client if from_client else connection.server)(data)
            if last_turns[number] == index:
                connection.close()
        return capture.pcap()


def read_up_to(process, words):
    """Returns the line of its output that has them."""
    lines = []
    for line in process.stdout:
        if words in line:
            return line
        lines.append(line)
    raise AssertionError(f"OpenSSL has ended without {words}:\n{b''.join(lines).decode()}")


class Talk:
    """A scripted connection, both of whose ends are OpenSSL in this process."""

    def __init__(self, recording, port):
        self._recording = recording
        self._note = recording.new_connection(port)
        self._layers = []  # each has its two ends, by whether it is the client

    def start_tls(self, alpn=(), version=None, ciphers=None):
        client = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        client.check_hostname, client.verify_mode = False, ssl.CERT_NONE
        client.keylog_filename = self._recording.keys
        server = server_context(alpn, version)
        if alpn:
            client.set_alpn_protocols(alpn)
        if ciphers:
            client.set_ciphers(ciphers)
            server.set_ciphers(ciphers)
        ends = {}
        for is_client, context in ((True, client), (False, server)):
            incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
            end = context.wrap_bio(incoming, outgoing, not is_client, NAME if is_client else None)
            ends[is_client] = end, incoming, outgoing
        for is_client in (True, False) * 3:
            with contextlib.suppress(ssl.SSLWantReadError):
                ends[is_client][0].do_handshake()
            ends[not is_client][1].write(flight := ends[is_client][2].read())
            self.say(is_client, flight)
        self._layers.append(ends)
        return self

    def say(self, is_client, data):
        if not data:
            return self
        for ends in reversed(self._layers):
            ends[is_client][0].write(data)
            data = ends[is_client][2].read()
        self._note(is_client, data)
        return self

    def client(self, data):
        return self.say(True, data)

    def server(self, data):
        return self.say(False, data)


def inspect(capture, *options, rules=GATE, status=0):
    return hornbill("-r", capture, "-S", write("test.rules", rules), "--init-errors-fatal",
                    "--include", write("outputs.yaml", OUTPUTS), *options, status=status)


def decrypt(recording, *options, rules=GATE):
    return inspect(write("tls.pcap", recording.pcap()), "--tls-keys", recording.keys, *options,
                   rules=rules)


def urls(run):
    return [event["http"]["url"] for event in run.events("http") if "url" in event["http"]]


def digests(run):
    return [event["fileinfo"]["sha256"] for event in run.events("fileinfo")]


def outcomes(run):
    flows = sorted(run.events("flow"), key=lambda flow: flow["src_port"])
    return [flow.get("not_decrypted") or flow.get("app_proto_decrypted") for flow in flows]


def fetch(recording, target="/gate.php", port=443, body=b"hello", **tls):
    return (Talk(recording, port).start_tls(**tls).client(http_request(target))
            .server(http_response(body)))


def serve_http(connection, context=None):
    with (context or server_context()).wrap_socket(connection, server_side=True) as inside:
        with inside.makefile("rb") as lines:
            while lines.readline().strip():
                pass
        inside.sendall(http_response(BODY))
        inside.recv(1)
