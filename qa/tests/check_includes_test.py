"""qa/check-includes can fail."""

import sys
import unittest

from harness import ROOT, execute, new_directory


def check(source, included):
    sources = new_directory()
    (sources / source).parent.mkdir(parents=True)
    (sources / source).write_text(f"#include <vector>\n#include {included}\n")
    return execute(sys.executable, ROOT / "qa/check-includes", sources)


class IncludeOrder(unittest.TestCase):
    def test_allows(self):
        for source, included in [("flow/a.cpp", '"flow/a.h"'),
                                 ("flow/a.h", '"decode/packet.h"'),
                                 ("engine/a.cpp", '"app/protocols.h"'),
                                 ("app/mdns/a.cpp", '"app/dns/message.h"'),
                                 ("app/dns/a.cpp", '"protocol/parser.h"')]:
            with self.subTest(source=source, included=included):
                self.assertEqual(check(source, included).returncode, 0)

    def test_refuses_with_the_place(self):
        for source, included in [("base/a.h", '"config/config.h"'),
                                 ("detect/a.cpp", "<app/http/uri.h>"),
                                 ("flow/a.cpp", '"../worker/worker.h"'),
                                 ("app/dns/a.cpp", '"decode/packet.h"')]:
            with self.subTest(source=source, included=included):
                done = check(source, included)
                self.assertEqual(done.returncode, 1)
                self.assertIn(f"{source}:2: ", done.stdout)

    def test_refuses_a_folder_without_a_place(self):
        done = check("utilities/a.cpp", '"base/bytes.h"')
        self.assertEqual(done.returncode, 1)
        self.assertIn("utilities has no place", done.stdout)
