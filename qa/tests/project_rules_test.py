"""Each of the project's rules for C++ has a check that can fail."""

import unittest

from harness import ROOT, execute, new_directory

BREACHES = [
    ("decode", "int f(const char* p) { return *reinterpret_cast<const int*>(p); }", "cast bytes"),
    ("app/dns", "auto f(unsigned char* p) { return static_cast<int*>(static_cast<void*>(p)); }",
     "cast bytes"),
    ("cli", "int count;", "mutable globals"),
    ("base", "int f() { static int count; return ++count; }", "mutable globals"),
    ("flow", "thread_local int count;", "mutable globals"),
    ("stream", "struct C { static int now(); }; int f() { return C::now(); }", "no clock"),
    ("detect", 'extern "C" long time(long*); long f() { return time(nullptr); }', "no clock"),
    ("base", "long f(unsigned char byte) { return byte << 24; }", "its sign"),
]

ALLOWED = [
    ("capture", "int f(const char* p) { return *reinterpret_cast<const int*>(p); }"),
    ("cli", "struct C { static int now(); }; int f() { return C::now(); }"),
    ("flow", "constexpr int count = 1; const int other = 2;"),
    ("base", "long f(unsigned char byte) { return unsigned{byte} << 24U; }"),
]

# These are left to clang-tidy's own checks, and through it to the compiler.
SLIPS = [
    ("long f(int a, int b) { return a * b; }", "implicit-widening-of-multiplication"),
    ("int f(long n) { int s = 0; for (short i = 0; i < n; ++i) ++s; return s; }",
     "too-small-loop-variable"),
    ("unsigned f(bool c, int a, unsigned b) { return c ? a : b; }", "sign-conversion"),
    ('const char* const names[] = {"a", "b", "c" "d", "e", "f", "g"};', "missing-comma"),
]


def findings(folder, text):
    path = new_directory() / "src" / folder / "a.cpp"
    path.parent.mkdir(parents=True)
    path.write_text(text + "\n")
    return execute("clang-tidy-22", f"--config-file={ROOT}/.clang-tidy", "--quiet",
                   "--experimental-custom-checks", path,
                   "--", "-std=c++20", "-Werror=sign-conversion").stdout


class ProjectRules(unittest.TestCase):
    def test_breaches_are_named_with_their_place(self):
        for folder, text, message in BREACHES:
            with self.subTest(text):
                self.assertRegex(findings(folder, text), f"a.cpp:1:.*{message}")

    def test_what_is_allowed_passes(self):
        for folder, text in ALLOWED:
            with self.subTest(text):
                self.assertEqual(findings(folder, text), "")

    def test_integer_slips(self):
        for text, check in SLIPS:
            with self.subTest(text):
                self.assertIn(check, findings("base", text))
