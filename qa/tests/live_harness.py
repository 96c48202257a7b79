"""An engine that keeps running, and a small network for it to watch."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import threading
import unittest
from collections import Counter

from harness import HORNBILL, ROOT, execute, new_directory, succeed, write
from hosts import Host, can_make_hosts, wait_for

CLIENT, SERVER = "10.0.0.1", "10.0.0.2"
CLIENT6, SERVER6 = "fd00::1", "fd00::2"
PATIENCE_S = 30
LARGE = 500_000  # bytes

EVERY_REQUEST = 'alert http any any -> any any (http.uri; content:"/watched"; sid:1;)\n'
EVERY_DATAGRAM = 'alert udp any any -> any any (content:"watched"; sid:2;)\n'


class Engine:
    """A process with its own logs, rules and control socket."""

    def __init__(self, test, rules, *arguments, yaml="", wrapper=(), env=None, threads="2"):
        self.logs = new_directory()
        self.rules = write("test.rules", rules)
        self.socket = self.logs / "control"
        self._console = new_directory() / "console"
        command = [*wrapper, HORNBILL, "-l", self.logs, "--data-dir", self.logs, "-S", self.rules,
                   f"--unix-socket={self.socket}", *(["--threads", threads] if threads else []),
                   "--include", write("test.yaml", "%YAML 1.1\n---\nsensor-name: test\n" + yaml),
                   *arguments]
        with self._console.open("wb") as console:
            self.process = subprocess.Popen(command, stdout=console, stderr=console, env=env)
        test.addCleanup(self.process.wait)
        test.addCleanup(self.process.kill)
        self.wait_to_say("engine started")

    def said(self):
        return self._console.read_text(encoding="utf-8")

    def wait_to_say(self, words, times=1):
        wait_for(lambda: self.process.poll() is not None or self.said().count(words) >= times,
                 f"'{words}'")
        if self.said().count(words) < times:
            raise AssertionError(f"the engine has ended without '{words}':\n{self.said()}")

    def try_ctl(self, *words):
        return execute(HORNBILL, "ctl", f"--unix-socket={self.socket}", *words)

    def ctl(self, *words):
        text = succeed(HORNBILL, "ctl", f"--unix-socket={self.socket}", *words)
        return json.loads(text) if text[0] in "[{" else text.strip()

    def events(self, event_type, files="eve.json"):
        """While the engine runs, the last line of a file may be on its way."""
        texts = [path.read_bytes() for path in self.logs.glob(files)]
        if self.process.poll() is None:
            texts = [text[:text.rfind(b"\n") + 1] for text in texts]
        events = (json.loads(line) for text in texts for line in text.splitlines())
        return [event for event in events if event["event_type"] == event_type]

    def wait_for_events(self, event_type, count=1):
        wait_for(lambda: len(self.events(event_type)) >= count, f"{count} of {event_type}")
        return self.events(event_type)

    def alerted_urls(self, files="eve.json"):
        return Counter(alert["http"]["url"] for alert in self.events("alert", files))

    def pause(self):
        """Until SIGCONT."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)

    def stop(self):
        """Returns the final counters, if they are in eve.json."""
        self.process.send_signal(signal.SIGTERM)
        if (status := self.process.wait(PATIENCE_S)) != 0:
            raise AssertionError(f"exit status {status}:\n{self.said()}")
        return next((event["stats"] for event in reversed(self.events("stats"))), None)


class WebServer:
    """Notes each request's path. It never answers /silent, and /large is that."""

    def __init__(self, host, family=socket.AF_INET):
        self.paths = []
        self.was_reset = threading.Event()
        self._listener = host.socket(family)
        self._listener.bind(("", 80))
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection):
        connection.settimeout(PATIENCE_S)
        with contextlib.suppress(OSError), connection, connection.makefile("rb") as lines:
            try:
                while request := lines.readline():
                    while lines.readline().strip():
                        pass
                    self.paths.append(path := request.split()[1].decode())
                    body = bytes(LARGE) + b"the end" if path == "/large" else b"hello"
                    # In HTTP/1.0 the client then closes the connection.
                    if not path.startswith("/silent"):
                        connection.sendall(b"%s 200 OK\r\nContent-Length: %d\r\n\r\n%s"
                                           % (request.split()[2], len(body), body))
            except ConnectionResetError:
                self.was_reset.set()


class Redis:
    """A server on a host's loopback, which can be killed and started again with what it had."""

    def __init__(self, test, host, *options):
        self._test, self._host, self._options = test, host, options
        self._home = new_directory()
        self.socket = self._home / "socket"
        self.start()

    def start(self):
        self.socket.unlink(missing_ok=True)
        with self._host.entered():
            self.process = subprocess.Popen(
                ["redis-server", "--bind", "127.0.0.1", "--unixsocket", self.socket, "--save", "",
                 "--appendonly", "yes", "--appendfsync", "no", "--dir", self._home,
                 *self._options], stdout=subprocess.DEVNULL)
        self._test.addCleanup(self.process.wait)
        self._test.addCleanup(self.process.kill)
        wait_for(lambda: re.match("PONG|NOAUTH", execute(*self.client, "ping").stdout), "Redis")

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def client(self):
        return ["redis-cli", "-s", self.socket]

    def ask(self, *words):
        return succeed(*self.client, *words).splitlines()

    def alerts(self, *login, key="suricata"):
        """Those in a list, from its left."""
        events = map(json.loads, filter(None, self.ask(*login, "lrange", key, "0", "-1")))
        return [event for event in events if event["event_type"] == "alert"]


def eve_outputs(*options, types="alert, stats"):
    return "outputs:\n" + "".join(
        f"  - eve-log: {{enabled: yes, types: [{types}], {each}}}\n" for each in options)


def with_own_dev(directory):
    """A wrapper for a command, in whose mount namespace the test's socket is /dev/log."""
    return ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" /dev && exec "$@"', directory]


def logrotate_for(logs, pid_file):
    """A command that rotates by the shipped file, beside one for the same logs like Suricata's."""
    shipped = (ROOT / "etc/hornbill.logrotate").read_text()
    ours = write("hornbill", shipped.replace("/run/", f"{pid_file.parent}/")
                 .replace("hornbill.pid", pid_file.name).replace("/var/log/suricata", str(logs))
                 .replace(" compress\n", " nocompress\n"))
    (ours.parent / "suricata").write_text(f"{logs}/*.log {logs}/*.json {{\nmissingok\n}}\n")
    return ["logrotate", "--force", "--state", new_directory() / "state", ours.parent]


def needs_feature(feature):
    return unittest.skipUnless(feature in succeed(HORNBILL, "--build-info").split(),
                               f"this build has no {feature}")


def request_for(path):
    return f"GET {path} HTTP/1.1\r\nHost: server.test\r\n\r\n".encode()


def each_once(count, prefix="/watched/"):
    return Counter(f"{prefix}{number}" for number in range(1, count + 1))


@unittest.skipUnless(can_make_hosts(), "live tests need root, to make network namespaces")
class LiveTest(unittest.TestCase):
    def new_host(self, ipv6=False):
        host = Host(ipv6)
        self.addCleanup(host.close)
        return host

    def make_network(self, bridged=False, ipv6=False):
        """The sensor is on the server, or between the two with the interfaces left and right."""
        self.client, self.server = self.new_host(ipv6), self.new_host(ipv6)
        self.sensor_host = self.new_host() if bridged else self.server
        if bridged:
            self.client.connect("eth0", self.sensor_host, "left")
            self.server.connect("eth0", self.sensor_host, "right")
        else:
            self.client.connect("eth0", self.server, "eth0")
        for host, address, address6 in ((self.client, CLIENT, CLIENT6),
                                        (self.server, SERVER, SERVER6)):
            host.run(f"ip address add {address}/24 dev eth0")
            if ipv6:
                host.run(f"ip address add {address6}/64 dev eth0 nodad")
        self.web = WebServer(self.server, socket.AF_INET6 if ipv6 else socket.AF_INET)
        self.addCleanup(self.web.close)

    def sensor(self, *arguments, **options):
        with self.sensor_host.entered():
            return Engine(self, *arguments, **options)

    def listener(self, path, kind):
        listener = socket.socket(socket.AF_UNIX, kind)
        self.addCleanup(listener.close)
        listener.settimeout(PATIENCE_S)
        listener.bind(str(path))
        if kind == socket.SOCK_STREAM:
            listener.listen()
        return listener

    def pipe_reader(self, path):
        """Of a FIFO, which it makes if need be. Its `read` gives None if nothing waits."""
        if not path.exists():
            os.mkfifo(path)
        return self.enterContext(open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", 0))

    def curl(self, path):
        """A range such as [1-9] makes many requests, each on a connection of its own."""
        with self.client.entered():
            return succeed("curl", "--disable", "--silent", "--show-error", "--noproxy", "*",
                           "--max-time", str(PATIENCE_S), "--http1.0", f"http://{SERVER}{path}")

    def connection(self, address=SERVER, port=80, kind=socket.SOCK_STREAM):
        connection = self.client.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, kind)
        self.addCleanup(connection.close)
        connection.settimeout(PATIENCE_S)
        connection.connect((address, port))
        return connection

    def datagrams(self, address=SERVER):
        """Two ends: the server's takes what it gets, so that no ICMP error comes back."""
        sink = self.server.socket(socket.AF_INET6 if ":" in address else socket.AF_INET,
                                  socket.SOCK_DGRAM)
        self.addCleanup(sink.close)
        sink.settimeout(PATIENCE_S)
        sink.bind((address, 0))
        return self.connection(address, sink.getsockname()[1], socket.SOCK_DGRAM), sink

    @contextlib.contextmanager
    def steady_requests(self):
        """Yields the count of each path that has been requested, which grows meanwhile."""
        requested, done, failures = Counter(), threading.Event(), []

        def keep_asking():
            try:
                while not done.is_set():
                    prefix = f"/watched/{len(requested)}/"
                    self.curl(prefix + "[1-10]")
                    requested.update(each_once(10, prefix))
            except Exception as failure:
                failures.append(failure)

        thread = threading.Thread(target=keep_asking)
        thread.start()
        try:
            yield requested
        finally:
            done.set()
            thread.join()
        self.assertEqual(failures, [])
