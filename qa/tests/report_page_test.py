"""What a browser makes of the page of `hornbill report`."""

import json
import os
import re
import shlex
from collections import Counter, defaultdict
from datetime import datetime

from harness import HORNBILL, hornbill, needs_shared, new_directory, reference_run, succeed, write
from packets import Capture, http_request
from report_harness import HOSTILE, BrowserTest, Report, alert, hostile_log, lines, record

LEVELS = {1: "high", 2: "medium"}
RULES = """
alert http any any -> any any (msg:"Beacon"; http.uri; content:"/gate"; priority:1; sid:1;)
alert dns any any -> any any (msg:"Lookup"; dns.query; content:"evil"; priority:2; sid:2;)
alert http any any -> any any (msg:"Reply"; file.data; content:"Hello"; priority:3; sid:3;)
"""
# For each host: what the filter leaves of the list, the counts, the rankings and the timeline.
READ_HOSTS = """hosts => hosts.map(host => {
    const all = (selector, root = document) => [...root.querySelectorAll(selector)];
    const text = (selector, root = document) => root.querySelector(selector).textContent;
    const filter = document.getElementById("filter");
    filter.value = "host:" + host;
    filter.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
    for (let more; more = document.querySelector("#list > div > .more");) more.click();
    return {
        total: text("#alerts-count"),
        signatures: all(".signature > summary").map(row =>
            [parseInt(text(".quiet", row)), text(".key", row), text(".count", row)]),
        sources: all("#alert-rankings section:first-child li").map(row =>
            [row.firstChild.title.split("host:")[1], text(".figure", row)]),
        bars: all(".column").flatMap((column, index) => {
            if (!column.querySelector(".stack i")) return [];
            column.dispatchEvent(new PointerEvent("pointerenter"));
            return [all("#readout > span").slice(0, 4).map(part => part.textContent)];
        }),
    };
})"""


def level_of(event):
    return LEVELS.get(event["alert"]["severity"], "low")


def seconds(text):
    return int(datetime.fromisoformat(text).timestamp())


def count(text):
    return int(text.split()[0].replace(",", ""))


class EveryHost(BrowserTest):
    def assert_hosts_agree(self, run, step=1):
        by_host = defaultdict(list)
        for event in run.events("alert"):
            for host in {event["src_ip"], event["dest_ip"]}:
                by_host[host].append(event)
        report = Report(run.logs)
        width = report.data["timeline"]["width"]
        self.browser.open(report)
        hosts = sorted(by_host)[::step]
        # The browser complains of over 200 changes to the address in 10 seconds.
        self.browser.evaluate("history.replaceState = () => {}")
        # In batches, since the browser frees the rows that it has replaced only between scripts.
        batches = (json.dumps(hosts[start:start + 100]) for start in range(0, len(hosts), 100))
        pages = (page for each in batches
                 for page in self.browser.evaluate(f"({READ_HOSTS})({each})"))
        for host, page in zip(hosts, pages, strict=True):
            alerts = by_host[host]
            self.assertEqual(count(page["total"]), len(alerts), host)
            self.assertEqual(
                {(sid, level): count(text) for sid, level, text in page["signatures"]},
                Counter((each["alert"]["signature_id"], level_of(each)) for each in alerts), host)
            sources = Counter(each["src_ip"] for each in alerts)
            self.assertEqual([count(text) for _, text in page["sources"]],
                             [amount for _, amount in sources.most_common(6)], host)
            for source, text in page["sources"]:
                self.assertEqual(count(text), sources[source], host)
            self.assertEqual(
                {(seconds(period[:19] + "Z"), text.split()[1]): count(text)
                 for period, *texts in page["bars"] for text in texts if count(text)},
                Counter((seconds(each["timestamp"]) // width * width, level_of(each))
                        for each in alerts), host)
        return len(hosts)

    def test_forty_infected_hosts(self):
        capture = Capture()
        for turn in range(4):
            for number in range(1 + turn * 7, 41):
                host = f"10.0.0.{number}"
                capture.between(host, "10.0.0.100").dns("evil.example")
                capture.between(host, f"203.0.113.{number % 3}").http(
                    http_request("/gate" if number % 5 or turn == 0 else "/"))
                capture.wait(1.7)
        run = hornbill("-S", write("a.rules", RULES), "-r", write("a.pcap", capture.pcap()))
        self.assertEqual(self.assert_hosts_agree(run), 44)

        self.browser.filter("host:10.0.0.40 sid:2")
        self.assertEqual(
            self.browser.texts(".alert .ends"),
            [f"10.0.0.40:{each['src_port']} → 10.0.0.100:53" for each in run.events("alert")
             if (each["src_ip"], each["dest_port"]) == ("10.0.0.40", 53)])

    @needs_shared
    def test_rule_traffic(self):
        """A sample of its hosts, or with EVERY_HOST=1 all of them."""
        step = 1 if os.environ.get("EVERY_HOST") else 200
        self.assertGreater(self.assert_hosts_agree(reference_run("rule-traffic"), step), 100)


def small_log():
    http = {"http_method": "GET", "hostname": "evil.example", "url": "/a", "status": 200,
            "http_user_agent": "sqlmap -u (fast)"}
    trojan = alert(1, "Trojan", 1, source="192.0.2.7", src_port=5000, dest_port=80, tx_id=1,
                   pcap_cnt=77)
    trojan["alert"].update(action="allowed", metadata={"confidence": ["Low"]})
    return lines(
        record("http", source="192.0.2.7", tx_id=0, http={"url": "/earlier"}),
        record("http", source="192.0.2.7", tx_id=1, http=http), trojan,
        record("flow", source="192.0.2.7", time="2024-01-01T12:10:00Z",
               flow={"start": "2024-01-01T12:00:00Z", "end": "2024-01-01T12:00:02.5Z",
                     "pkts_toserver": 2, "bytes_toserver": 1500}),
        alert(2, "Scan", flow_id=2, source="192.0.2.77", time="2024-01-01T12:00:09Z"),
        alert(3, "Low Orbit -x\u200b", 2, flow_id=3, source=f"fe80:{'0000:' * 6}0001"),
        alert(4, "Policy", 3, flow_id=4))


class Page(BrowserTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.small = Report(small_log())

    def sids(self):
        return [int(text.split()[0]) for text in self.browser.texts(".title > .quiet")]

    def focused(self):
        return self.browser.evaluate("document.activeElement.innerText")

    def is_in_sight(self, element):
        return self.browser.evaluate(f"""(element => {{
            const {{left, top, width}} = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(left + width / 2, top + 3));
        }})({element})""")

    def test_hostile_text_stays_text_even_without_the_policy(self):
        report = Report(hostile_log())
        unguarded, count = re.subn(r'<meta http-equiv="Content-Security-Policy".*', "", report.html)
        self.assertEqual(count, 1)
        for page in (report.html, unguarded):
            report.path.write_text(page, encoding="utf-8")
            self.browser.open(report)
            self.browser.open_everything()
            self.assertEqual(self.browser.texts(".message"), HOSTILE)
            self.assertLessEqual(set(HOSTILE), set(self.browser.texts(".fields dd")))
            self.assertEqual(len(self.browser.heard("Network.requestWillBeSent")), 1)
            for tab in ("hosts", "files", "names"):
                self.browser.tab(tab)
                self.browser.filter("pwned")
                self.browser.open_everything()
                self.assertIn(HOSTILE[0].lower(), "".join(self.browser.texts("#list")).lower())
            self.assertEqual(self.browser.evaluate("typeof pwned"), "undefined")
            self.tearDown()

    def test_the_policy_forbids_fetching_and_making_markup(self):
        self.browser.open(self.small)
        self.assertEqual(self.browser.evaluate("fetch('data:,').catch(() => 'refused')"), "refused")
        with self.assertRaisesRegex(AssertionError, "TrustedHTML"):
            self.browser.evaluate("document.body.innerHTML = '<b>'")
        self.browser.open(self.small)  # which forgets the browser's complaints

    def test_unseen_characters_are_spelt_out(self):
        self.browser.open(Report(lines(alert(signature="a\u202egnp.exe\x1b"))))
        self.assertEqual(self.browser.texts(".message"), [r"a\u{202e}gnp.exe\u{1b}"])

    def test_members_of_the_wrong_type_break_nothing(self):
        odd = [None, 7, "text", [], [None], {"toString": 1}]
        records = [record(kind, time=value, source=value, **{kind: body})
                   for kind in ("alert", "http", "dns", "flow") for value in odd
                   for body in (value, dict.fromkeys(["url", "queries", "answers"], value))]
        self.browser.open(Report(lines(alert(), *records)))
        self.browser.filter("text")
        self.browser.open_everything()
        self.assertGreater(len(self.browser.texts(".fields")), 40)

    def test_the_filter(self):
        self.browser.open(self.small)
        for text, sids in [
            ("SCAN", [2]), ("evil.ex", [1]), ("-evil", [2, 3, 4]), ("192.0.2.7", [1]),
            ('"192.0.2.7"', [1]), ("high evil", [1]), ("scan evil", []), ("low", [4]),
            ("-low", [1, 2, 3]), ('"low"', [1, 3]), ("severity:2", [2, 3]), ("sid:1,4", [1, 4]),
            ("severity:High", [1]), ("-sid:2 medium", [3]), ("host:192.0.2.7", [1]),
            ("host:FE80::1", [3]), ("host:192.0.2.77 host:192.0.2.200", [2]), ("flow:4", [4]),
            ("host:192.0.2", []), ("host:", [1, 2, 3, 4]), ("(fast", [1]), ('"-u"', [1]),
            ("2.7", [1, 2]), ("-192.0.2.7", [2, 3, 4]), ("fe80::1", [3]), ("192.0.2[.]77", [2]),
            ("host:192.0.2.64/26 host:192.0.2.200", [2]), ("-host:192.0.2.0/29", [2, 3]),
            ("192.0.2.76/31", [2]), ("host:fe80::/10", [3]), ("host:c000::/8", []),
            ("sid:1:4", [4]), ("sid:2:4", []), ("sid:4;", [4]), ("\u201clow orbit\u201d", [3]),
        ]:
            with self.subTest(text):
                self.browser.filter(text)
                self.assertEqual(sorted(self.sids()), sids)

    def test_a_server_is_found_by_the_name_that_was_asked_for(self):
        http = {"hostname": "evil.example", "url": "/a"}
        self.browser.open(Report(lines(
            alert(http=http), record("http", http=http), alert(2, flow_id=2),
            record("fileinfo", http=http, fileinfo={"filename": "/a"}))))
        for text, found in [("host:Evil[.]example", "1"), ("hxxp://evil[.]example/a", "1"),
                            ("host:example", "0")]:
            self.browser.filter(text)
            self.assertEqual(self.browser.texts("#alerts-count, #files-count, #names-count"),
                             [found] * 3, text)

    def test_an_unknown_keyword_is_answered_with_the_known_ones(self):
        self.browser.open(self.small)
        self.browser.filter("ip:192.0.2.7")
        self.assertIn("The keywords are host:", self.browser.texts(".empty")[0])

    def test_text_that_is_copied_from_a_row_finds_that_row(self):
        self.browser.open(self.small)
        self.browser.open_everything()
        parts = ".message, .title > .quiet, .alert summary, .heading p, .gist, dt, dd, code"
        copies = self.browser.evaluate(f"""[...list.querySelectorAll("{parts}")].map(part => [
            parseInt(part.closest(".signature").querySelector(".title > .quiet").textContent),
            (getSelection().selectAllChildren(part), getSelection().toString())])""")
        self.assertGreater(len(copies), 100)
        self.browser.evaluate("history.replaceState = () => {}")
        # By itself, "Low" is a severity.
        for sid, text in {(sid, " ".join(text.split())) for sid, text in copies if text != "Low"}:
            self.browser.filter(text)
            self.assertIn(sid, self.sids(), text)

    def test_a_row_says_why_it_matched(self):
        self.browser.open(self.small)
        self.browser.filter("troj SQLMAP")
        self.assertEqual(self.browser.texts(".signature > summary mark"), ["Troj", "sqlmap"])
        self.assertEqual(self.browser.texts(".signature > summary .why"),
                         ["http.http_user_agent sqlmap -u (fast)"])

    def test_an_alert_has_its_own_transaction_first_and_a_flow_ends_with_its_last_packet(self):
        self.browser.open(self.small)
        self.browser.filter("trojan")
        self.assertEqual(self.browser.texts(".own .gist"),
                         ["Trojan", "GET evil.example/a → 200 · sqlmap -u (fast)"])
        self.assertEqual(self.browser.texts(".rest .time"), ["12:00:00.000", "12:00:02.500"])
        self.assertIn("ends after 2.5 s", self.browser.texts(".rest .gist")[1])

    def test_right_to_left_text_moves_nothing_beside_it(self):
        http = {"http_method": "GET", "url": "שלום", "status": 200, "http_user_agent": "مرحبا 7"}
        self.browser.open(Report(lines(alert(tx_id=0), record("http", tx_id=0, http=http))))
        lefts = self.browser.evaluate("""(() => {
            const line = document.querySelectorAll(".own .gist")[1];
            const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
            const lefts = [];
            for (let node; node = walker.nextNode();)
                for (const word of node.data.matchAll(/\\S+/g)) {
                    const range = new Range();
                    range.setStart(node, word.index);
                    range.setEnd(node, word.index + word[0].length);
                    lefts.push(range.getBoundingClientRect().left);
                }
            return lefts;
        })()""")
        self.assertEqual((len(set(lefts)), lefts), (7, sorted(lefts)))

    def test_an_alert_names_its_packet(self):
        self.browser.open(Report(lines(
            alert(pcap_cnt=90), alert(pcap_cnt=91, pcap_frame=7, pcap_filename="b.pcap"))))
        self.browser.open_everything()
        self.assertEqual(self.browser.texts(".records .heading > .quiet"),
                         ["packet 90", "frame 7 · b.pcap"])

    def test_one_sid_with_several_texts_has_a_row_for_each(self):
        self.browser.open(Report(lines(*(alert(9, text) for text in ("IOC a", "IOC b", "IOC b")))))
        self.assertEqual(self.browser.texts(".message, .count"), ["IOC b", "2", "IOC a", "1"])

    def test_the_keyboard_opens_a_signature_and_picks_a_time(self):
        self.browser.open(self.small)
        self.browser.press("Tab", "Tab", "End", "Enter")
        self.assertEqual(self.sids(), [2])
        self.browser.press("Escape", "/", "Tab", "Tab", "Tab", "Enter")
        self.browser.evaluate("new Promise(done => setTimeout(done, 50))")
        self.assertEqual(self.browser.texts(".own .type"), ["alert", "http"])

    def test_escape_leaves_the_focus_on_its_row(self):
        self.browser.open(self.small)
        self.browser.filter("scan")
        self.browser.press("Tab", "Tab", "Tab", "Tab", "Escape")
        self.assertEqual(len(self.sids()), 4)
        self.assertIn("Scan", self.focused()[:20])

    def test_the_focus_is_not_hidden_by_the_toolbar(self):
        self.browser.open(Report(lines(*(alert(sid) for sid in range(40)))), height=500)
        self.browser.evaluate("document.querySelector('.row:last-child > summary').focus()")
        for _ in range(12):
            self.browser.call("Input.dispatchKeyEvent", type="keyDown", key="Tab", modifiers=8,
                              windowsVirtualKeyCode=9)
            self.assertTrue(self.is_in_sight("document.activeElement"))

    def test_the_filter_survives_a_reload(self):
        self.browser.open(self.small)
        self.browser.filter('"192.0.2.7" -a&b#')
        self.browser.tab("names")
        self.browser.load("Page.reload")
        self.assertEqual(self.browser.evaluate("filter.value"), '"192.0.2.7" -a&b#')
        self.assertEqual(self.browser.texts(".message"),
                         ["http://192.0.2.200/earlier", "http://evil.example/a"])

    def test_a_narrow_screen_has_the_rankings_in_a_tab_and_nothing_sticks_out(self):
        self.browser.open(self.small, width=360)
        self.browser.open_everything()
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 360)
        self.browser.tab("rankings")
        self.assertTrue(self.is_in_sight("document.querySelector('.ranking h2')"))

    def test_an_empty_log_is_no_all_clear(self):
        self.browser.open(Report(b""))
        self.assertEqual(self.browser.texts("#coverage h2"), ["This is not an all-clear"])
        self.assertTrue(self.is_in_sight("document.querySelector('.blindness')"))
        self.assertIn("There are no alerts in this log.", self.browser.texts(".empty")[0])

    def test_hosts(self):
        def dhcp(kind, message, mac, **members):
            return record("dhcp", source="0.0.0.0", destination="255.255.255.255", dhcp={
                "type": kind, "dhcp_type": message, "client_mac": mac, "client_ip": "0.0.0.0",
                **members})

        def ticket(name, message="KRB_AS_REP"):
            return record("krb5", source="10.0.0.1", src_port=88, destination="10.0.0.5",
                          krb5={"msg_type": message, "cname": name})

        self.browser.open(Report(lines(
            dhcp("request", "discover", "02:aa", hostname="Desk", vendor_class_identifier="MSFT"),
            dhcp("request", "discover", "02:bb", hostname="Other"),
            dhcp("reply", "offer", "02:bb", assigned_ip="10.0.0.5"),
            dhcp("reply", "ack", "02:aa", assigned_ip="10.0.0.5"),
            ticket("alice"), ticket("DESK$"), ticket("<empty>"), ticket("root", "KRB_ERROR"),
            record("smb", source="10.0.0.6", destination="10.0.0.1", smb={
                "status": "STATUS_SUCCESS", "response": {"native_os": "Samba"},
                "ntlmssp": {"user": "bob", "domain": "CORP", "host": "LAPTOP"}}),
            record("http", source="10.0.0.6", http={"http_user_agent": "curl"}),
            alert(source="10.0.0.1", destination="10.0.0.5", direction="to_client",
                  http={"http_user_agent": "Wget"}))))
        self.browser.tab("hosts")
        rows = self.browser.download()
        self.assertEqual({row["address"]: list(row.values())[1:5] for row in rows}, {
            "10.0.0.5": ["Desk", "alice · root (attempt)", "02:aa", "MSFT · Wget"],
            "10.0.0.6": ["LAPTOP", "CORP\\bob", "", "curl"], "10.0.0.1": ["", "", "", "Samba"]})
        self.browser.filter("host:desk")
        self.assertEqual(self.browser.texts("#alerts-count"), ["1"])
        self.browser.open_everything()
        self.assertIn("root Kerberos attempt · 2024-01-01 12:00:00", self.browser.texts(".host dd"))

    def test_files_names_and_indicators(self):
        http = {"hostname": "Evil.example", "url": "/a.exe", "http_port": 8443}
        shown = {"source": "10.0.0.5", "decrypted": True}

        def file(name, digest, flow_id, tx_id):
            return record("fileinfo", flow_id, fileinfo={
                "filename": name, "sha256": digest, "tx_id": tx_id, "size": 5, "state": "CLOSED"})

        self.browser.open(Report(lines(
            file("quiet.txt", "00", 2, 0), file("b.css", "bb", 1, 1), file("a.exe", "aa", 1, 0),
            record("dns", 3, dns={"type": "query", "rrname": "quiet.example"}),
            record("http", tx_id=0, http=http, **shown), alert(tx_id=0, http=http, **shown))))
        self.assertEqual(self.browser.texts(".signature > summary .tag"), ["decrypted"])
        self.assertEqual([(row["type"], row["indicator"]) for row in self.browser.download()], [
            ("address", "192.0.2.200"), ("domain", "evil.example"), ("local address", "10.0.0.5"),
            ("sha256", "aa"), ("url", "https://evil.example:8443/a.exe")])
        self.browser.tab("files")
        self.assertEqual(self.browser.texts(".key:first-child, .message"),
                         ["medium", "a.exe", "–", "quiet.txt", "–", "b.css"])
        self.browser.tab("names")
        self.assertEqual(self.browser.texts(".message"),
                         ["https://evil.example:8443/a.exe", "quiet.example"])

    def test_the_indicators_of_a_page_accuse_no_bystander(self):
        capture = Capture()
        capture.between("10.0.0.5", "198.51.100.53").dns("evil.example")
        capture.between("10.0.0.5", "198.51.100.53").dns("good.example")
        path = write("a.pcap", capture.pcap())
        self.browser.open(Report(hornbill("-S", write("a.rules", RULES), "-r", path).logs))
        rows = self.browser.download()
        table = "".join(",".join(row) + "\n" for row in [rows[0], *map(dict.values, rows)])
        sweep = hornbill("--ioc", write("a.csv", table), "-r", path)
        self.assertEqual(
            {each["alert"]["context"]["indicator"]["value"] for each in sweep.events("alert")},
            {"evil.example"})

    def test_the_digest_of_a_cut_or_empty_file_is_no_indicator(self):
        files = [("whole", 5, "CLOSED"), ("cut", 5, "TRUNCATED"), ("empty", 0, "CLOSED")]
        self.browser.open(Report(lines(alert(), *(
            record("fileinfo", fileinfo={"md5": digest, "size": size, "state": state})
            for digest, size, state in files))))
        self.assertEqual(
            [row["indicator"] for row in self.browser.download() if row["type"] == "md5"],
            ["whole"])

    def test_no_cell_starts_a_formula(self):
        cells = {"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@A": "'@A", " =1": "' =1",
                 "\t=1": r"\t=1", "a\r\n=1": r"a\r\n=1", "a;=1": "a;'=1", 'é",=1': 'é",=1'}
        self.browser.open(Report(lines(
            *(record("fileinfo", fileinfo={"filename": name}) for name in cells))))
        self.browser.tab("files")
        self.assertEqual([row["name"] for row in self.browser.download()], list(cells.values()))

    def test_the_log_of_another_engine_is_carved_by_sid(self):
        suricata = {"event_type": "stats", "stats": {"decoder": {"pkts": 1}}}
        self.browser.open(Report(lines(alert(7), suricata)))
        self.assertEqual(self.browser.texts(".carve code"),
                         ["hornbill carve -r CAPTURE --sid 7 -o sid-7.pcapng"])

    def test_the_carve_command_gives_the_packets_of_its_flow(self):
        capture = Capture()
        for target in ("/", "/gate", "/"):
            capture.between("10.0.0.1", "10.0.0.2").http(http_request(target))
        path, rules = write("a b.pcap", capture.pcap()), write("a.rules", RULES)
        self.browser.open(Report(hornbill("-S", rules, "-r", path).logs, options=["-r", path]))
        self.browser.filter("sid:1")
        (command,) = self.browser.texts(".carve code")
        folder = new_directory()
        succeed(HORNBILL, *shlex.split(command)[1:], cwd=folder)
        (carved,) = folder.glob("*.pcapng")
        self.assertEqual([each["http"]["url"] for each in hornbill("-r", carved).events("http")],
                         ["/gate"])

    def test_a_shell_reads_the_carve_command_as_it_is_meant(self):
        odd = "it's $(touch x) `touch x`; \\\n\u202e*.pcap"
        for logged, options, capture in [(None, [], "CAPTURE"), ("a.pcap", [], "a.pcap"),
                                         (odd, [], odd), ("a.pcap", ["-r", "b c"], "b c")]:
            with self.subTest(capture):
                log = lines(alert(flow_id=2**60 + 1, pcap_filename=logged))
                self.browser.open(Report(log, options=options))
                (command,) = self.browser.texts(".carve code")
                words = succeed("bash", "-c", "hornbill() { printf '%s\\0' \"$@\"; }; " + command,
                                cwd=new_directory())
                self.assertEqual(words.split("\0")[:-1], [
                    "carve", "-r", capture, "--flow", str(2**60 + 1), "-o",
                    f"flow-{2**60 + 1}.pcapng"])
