"""Test hosts: network namespaces that are joined by veth, and have no route out.

They have no names, so the kernel removes them with the last process or socket that uses them,
however a test ends. Making one takes Linux and root.
"""

import contextlib
import ctypes
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

CLONE_NEWNET = 0x40000000
LIBC = ctypes.CDLL(None, use_errno=True)

Result = TypeVar("Result")


def check(status: int) -> int:
    """For what a function of the C library returns."""
    if status < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return status


def wait_for(condition: Callable[[], Result], what: str, seconds: float = 60) -> Result:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"after {seconds} s, still waiting for {what}")
        time.sleep(0.01)
    return result


def cpu_seconds(pid: int) -> float:
    """What all the threads of a process have used so far."""
    clock = ctypes.c_int()
    if error := LIBC.clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return time.clock_gettime(clock.value)


def _current_namespace() -> int:
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


@contextlib.contextmanager
def _coming_back() -> Iterator[None]:
    home = _current_namespace()
    try:
        yield
    finally:
        check(LIBC.setns(home, CLONE_NEWNET))
        os.close(home)


class Host:
    def __init__(self, ipv6: bool = False) -> None:
        with _coming_back():
            check(LIBC.unshare(CLONE_NEWNET))
            self._namespace = _current_namespace()
            # Without IPv6 a link is silent. With it, addresses are usable at once.
            setting = "accept_dad" if ipv6 else "disable_ipv6"
            with contextlib.suppress(FileNotFoundError):
                Path("/proc/sys/net/ipv6/conf/default", setting).write_text("0" if ipv6 else "1")
        self.run("ip link set lo up")

    def close(self) -> None:
        os.close(self._namespace)

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """The sockets and processes that this thread makes meanwhile belong to the host."""
        with _coming_back():
            check(LIBC.setns(self._namespace, CLONE_NEWNET))
            yield

    def run(self, command: str) -> str:
        with self.entered():
            return subprocess.run(command.split(), stdout=subprocess.PIPE, text=True,
                                  check=True).stdout

    def socket(self, family: int = socket.AF_INET, kind: int = socket.SOCK_STREAM,
               protocol: int = 0) -> socket.socket:
        with self.entered():
            return socket.socket(family, kind, protocol)

    def connect(self, interface: str, other: "Host", others_interface: str) -> None:
        place = f"/proc/{os.getpid()}/fd/{other._namespace}"
        self.run(f"ip link add {interface} type veth peer name {others_interface} netns {place}")
        other.run(f"ip link set {others_interface} up")
        self.bring_up(interface)
        other.bring_up(others_interface)

    def bring_up(self, interface: str) -> None:
        self.run(f"ip link set {interface} up")
        wait_for(lambda: "state UP" in self.run(f"ip link show {interface}"), "the link")


def can_make_hosts() -> bool:
    if sys.platform != "linux" or os.geteuid() != 0:
        return False
    try:
        with _coming_back():
            check(LIBC.unshare(CLONE_NEWNET))
    except PermissionError:
        return False
    return True
