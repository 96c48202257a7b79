"""`qa/check portable`: the build with --without-linux, which is also the one with TSan."""

import re
import unittest
from unittest import mock

import control_test
import harness
import repeatability_test
import scaling_test
from harness import (ET_OPEN, HORNBILL, ROOT, SanitizedTest, assert_same_logs, hornbill,
                     needs_shared, shared_capture, succeed)

# All that it may take from the C library: POSIX.1-2024, and flock and getopt_long, which the BSDs
# have. A function that is new to the project belongs here only if it is one of those.
PORTABLE = set("""
    _Exit accept4 access bind ceil chdir clock_gettime close closelog connect dprintf dup2 faccessat
    fchmod fclose fflush fileno flock floor fmemopen fork fputs free fstat fsync ftruncate fwrite
    getegid getenv geteuid getgrgid getgrnam getopt_long getpid getpwnam getpwuid glob globfree
    if_freenameindex if_nameindex if_nametoindex inet_pton initgroups ioctl isatty kill lchown
    listen localtime_r log10 log2 lround lseek memchr memcmp memcpy memmove memset mktime mmap
    munmap nanosleep open openlog optarg optind optopt pipe pipe2 poll pow pread pthread_kill
    pthread_mutex_lock pthread_mutex_unlock pthread_once pthread_rwlock_rdlock pthread_rwlock_unlock
    pthread_rwlock_wrlock pthread_self pthread_sigmask read rename sched_yield send setgid setgroups
    setsid setsockopt setuid sigaddset sigemptyset signal sigwait snprintf socket sqrt sscanf stat
    gethostname pthread_cond_clockwait pthread_mutex_clocklock
    mkstemp pthread_mutex_trylock realloc setrlimit
    alarm setenv tzset uname
    clock execvp fcntl fmod getppid getrlimit gmtime_r
    stderr stdout strcmp strftime strlen sysconf syslog umask unlink waitpid write
""".split())
# What the compiler and libstdc++'s headers bring in on Linux.
BY_THE_TOOLCHAIN = {"bcmp", "syscall"}


def symbols(*arguments):
    lines = succeed("nm", "--just-symbols", *arguments).split()
    return {line.split("@")[0] for line in lines}


class Interfaces(unittest.TestCase):
    def test_calls_only_portable_functions(self):
        libraries = re.findall(r"/\S+/lib[cm]\.so\.6", succeed("ldd", HORNBILL))
        used = symbols("--undefined-only", HORNBILL.parent / "libhornbill.a")
        used &= symbols("--dynamic", "--defined-only", *libraries)
        # hiredis asks for large files, which gives some functions a second name.
        own = {name.removesuffix("64") for name in used if not name.startswith("__")}
        self.assertIn("open", own)
        self.assertEqual(own - PORTABLE - BY_THE_TOOLCHAIN, set())

    def test_says_what_it_lacks(self):
        self.assertNotIn("AF_PACKET", hornbill("--build-info").stdout)
        self.assertIn("has no AF_PACKET", hornbill("--af-packet=lo", status=1).stderr)

    def test_has_the_sanitizer(self):
        self.assertIn("__tsan_init", symbols(HORNBILL))


@needs_shared
class SameOutput(SanitizedTest):
    def check(self, capture, *layouts):
        arguments = [*ET_OPEN, "-r", shared_capture(capture)]
        with mock.patch.object(harness, "HORNBILL", ROOT / "build/hornbill"):
            usual = hornbill(*arguments)
        for layout in layouts:
            with self.subTest(layout):
                assert_same_logs(usual, hornbill(*arguments, *layout.split()))

    def test_rule_traffic(self):
        self.check("rule-traffic", "--threads 3")

    def test_real_traffic_in_each_run_mode(self):
        self.check("mixed-1", "--runmode single", "--runmode autofp --threads 3",
                   "--runmode auto --threads 3")


class OneStreamOfPackets(SanitizedTest, scaling_test.OneStreamOfPackets):
    pass


class StateAcrossHosts(SanitizedTest, repeatability_test.StateAcrossHosts):
    pass


class BatchMode(SanitizedTest, control_test.BatchMode):
    pass
