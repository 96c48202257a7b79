"""--extract-files stores each file whole, and lists it."""

import base64
import csv
import gzip
import hashlib
import random
import struct
import unittest

from harness import assert_same_logs, hornbill, write
from packets import Capture, http_request, http_response, sized

CONTENT = b"%PDF-1.4 early " + random.Random(1).randbytes(150_000) + b" late"
LIBHTP = "app-layer.protocols.http.libhtp.default-config"
LIMITS = ["--set", "stream.reassembly.depth=64KiB", "--set", f"{LIBHTP}.request-body-limit=5000",
          "--set", f"{LIBHTP}.response-body-limit=5000"]


def traffic(*steps):
    capture = Capture()
    for step in steps:
        step(capture.between("10.0.0.5", "203.0.113.7"))
    return write("a.pcap", capture.pcap())


def download(response, target="/a.pdf"):
    return lambda link: link.http(http_request(target), response)


def response_with(body, *fields, status="200 OK"):
    return "\r\n".join([f"HTTP/1.1 {status}", *fields, "", ""]).encode() + body


def plain(link):
    download(http_response(CONTENT))(link)


def compressed_in_chunks(link):
    body = gzip.compress(CONTENT)
    pieces = [body[at:at + 7000] for at in range(0, len(body), 7000)] + [b""]
    download(response_with(b"".join(b"%x\r\n%s\r\n" % (len(each), each) for each in pieces),
                           "Content-Encoding: gzip", "Transfer-Encoding: chunked"))(link)


def in_ranges(link):
    for start, end in ((70_000, len(CONTENT)), (0, 70_000)):
        download(response_with(CONTENT[start:end], f"Content-Length: {end - start}",
                               f"Content-Range: bytes {start}-{end - 1}/{len(CONTENT)}",
                               status="206 Partial Content"))(link)


def in_a_form(link):
    body = b"".join(b'--b\r\nContent-Disposition: form-data; name="f"; filename="%s"\r\n\r\n%s\r\n'
                    % part for part in ((b"first", bytes(9000)), (b"a.pdf", CONTENT)))
    link.http(http_request("/", "Content-Type: multipart/form-data; boundary=b",
                           body=body + b"--b--\r\n"), http_response(b""))


def over_http2(link):
    def frame(kind, flags, body, stream=1):
        return sized(3, body)[:3] + struct.pack("!BBI", kind, flags, stream) + body

    settings = frame(4, 0, b"", stream=0)
    data = b"".join(frame(0, 0, CONTENT[at:at + 16000]) for at in range(0, len(CONTENT), 16000))
    preface = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
    link.tcp(80).client(preface + settings + frame(1, 5, b"\x82\x86\x84")) \
        .server(settings + frame(1, 4, b"\x88") + data + frame(0, 1, b"")).close()


MAIL = (b"Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\n..text\r\n--b\r\n"
        b'Content-Disposition: attachment; filename="a.pdf"\r\n'
        b"Content-Transfer-Encoding: base64\r\n\r\n"
        + base64.encodebytes(CONTENT).replace(b"\n", b"\r\n") + b"--b--\r\n.\r\n")


def sent_as_mail(link, mail=MAIL):
    talk = link.tcp(25).server(b"220 mx ESMTP\r\n")
    for command in (b"EHLO a", b"MAIL FROM:<a@example.com>", b"RCPT TO:<b@example.com>"):
        talk.client(command + b"\r\n").server(b"250 ok\r\n")
    talk.client(b"DATA\r\n").server(b"354 go on\r\n").client(mail).server(b"250 ok\r\n").close()


def fetched_as_mail(link, mail=MAIL):
    link.tcp(110).server(b"+OK POP3\r\n").client(b"RETR 1\r\n").server(b"+OK\r\n" + mail).close()


def over_ftp(link, before=b"TYPE I", closes=True):
    talk = link.tcp(21).server(b"220 FTP\r\n").client(b"USER a\r\n").server(b"230 ok\r\n")
    talk.client(before + b"\r\n").server(b"200 ok\r\n")
    talk.client(b"PASV\r\n").server(b"227 Entering Passive Mode (203,0,113,7,16,0)\r\n")
    talk.client(b"RETR a.pdf\r\n").server(b"150 ok\r\n")
    data = link.tcp(4096).server(CONTENT)
    if closes:
        data.close()
    talk.server(b"226 done\r\n").close()


def smb2(command, body, is_response=False):
    header = struct.pack("<4sHHIHHIIQ", b"\xfeSMB", 64, 0, 0, command, 0, is_response, 0, command)
    return sized(4, header.ljust(64, b"\0") + body)


HANDLE = bytes(range(16))
SMB_CLOSE = smb2(6, struct.pack("<H6x16s", 24, HANDLE))


def over_smb(link, contents=(CONTENT,)):
    writes = (smb2(9, struct.pack("<HHIQ16s16x", 49, 112, len(each), 0, HANDLE) + each)
              for each in contents)
    link.tcp(445).client(b"".join(writes) + SMB_CLOSE).close()


def four_bytes_by_smb(file_size):
    return lambda link: link.tcp(445) \
        .client(smb2(5, struct.pack("<H42xHH8x2s", 57, 120, 2, b"a"))) \
        .server(smb2(5, struct.pack("<H46xQ8x16s8x", 89, file_size, HANDLE), True)) \
        .client(smb2(8, struct.pack("<H2xIQ16s17x", 49, 4, 0, HANDLE))) \
        .server(smb2(8, struct.pack("<HHI8x4s", 17, 80, 4, b"head"), True)) \
        .client(SMB_CLOSE).close()


def record(body):
    return struct.pack("!I", 0x80000000 | len(body)) + body


def opaque(data):
    return sized(4, data) + bytes(-len(data) % 4)


def over_nfs(link):
    data = opaque(CONTENT)
    link.tcp(2049).client(record(struct.pack("!6I16x", 1, 0, 2, 100003, 3, 6)
                                 + sized(4, b"file") + struct.pack("!QI", 0, len(CONTENT)))) \
        .server(record(struct.pack("!3I8x3I2I", 1, 1, 0, 0, 0, 0, len(CONTENT), 1) + data)).close()


def nfs_write(xid, offset, data, version=3):
    """It is synchronous."""
    call = struct.pack("!6I16x", xid, 0, 2, 100003, version, {2: 8, 3: 7}[version])
    if version == 2:
        return call + struct.pack("!32x3I", 0, offset, 0) + opaque(data)
    return call + opaque(b"file") + struct.pack("!Q2I", offset, len(data), 2) + opaque(data)


def nfs_written(xid, file_size):
    return struct.pack("!3I8x4I20xQ56x2I8x", xid, 1, 0, 0, 0, 0, 1, file_size, 1, 2)


def in_nfs_writes(link):
    talk = link.tcp(2049)
    for at in range(0, len(CONTENT), 32768):
        data = CONTENT[at:at + 32768]
        talk.client(record(nfs_write(at, at, data))).server(record(nfs_written(at, at + len(data))))


def in_nfs_datagrams(link, version=3):
    for at in [0, *range(0, len(CONTENT), 1024)]:
        link.udp(800, 2049, nfs_write(at, at, CONTENT[at:at + 1024], version))


def in_nfs2_datagrams(link):
    in_nfs_datagrams(link, version=2)


WAYS = [("http", plain), ("http", compressed_in_chunks), ("http", in_ranges), ("http", in_a_form),
        ("http2", over_http2), ("smtp", sent_as_mail), ("pop3", fetched_as_mail),
        ("ftp-data", over_ftp), ("smb", over_smb), ("nfs", over_nfs), ("nfs", in_nfs_writes),
        ("nfs", in_nfs_datagrams), ("nfs", in_nfs2_datagrams)]


def extract(*arguments):
    run = hornbill("--extract-files", *arguments)
    with open(run.logs / "files.csv", encoding="utf-8", newline="") as file:
        return run, list(csv.DictReader(file))


class Extraction(unittest.TestCase):
    def test_a_file_is_whole_whatever_the_limits(self):
        sha256, md5 = hashlib.sha256(CONTENT).hexdigest(), hashlib.md5(CONTENT).hexdigest()
        for protocol, way in WAYS:
            with self.subTest(way.__name__):
                run, rows = extract("-r", traffic(way), *LIMITS,
                                    "--set", "app-layer.protocols.smb.stream-depth=64KiB",
                                    "--set", "app-layer.protocols.smtp.mime.decode-mime=no")
                row, = [row for row in rows if row["sha256"] == sha256]
                self.assertEqual([row[key] for key in ("protocol", "size", "md5", "complete")],
                                 [protocol, str(len(CONTENT)), md5, "yes"])
                self.assertIn("PDF", row["type"])
                stored = run.logs / row["path"]
                self.assertEqual(stored.read_bytes(), CONTENT)
                self.assertFalse(stored.stat().st_mode & 0o111)
                info, = [event["fileinfo"] for event in run.events("fileinfo")
                         if event["fileinfo"]["sha256"] == sha256]
                self.assertEqual([info[key] for key in ("md5", "magic", "state", "stored")],
                                 [md5, row["type"], "CLOSED", True])

    def test_rules_see_no_more_of_a_body(self):
        rules = write("a.rules", "".join(
            f"alert http any any -> any any ({options}; sid:{sid};)\n" for sid, options in
            enumerate(['file.data; content:"early"', 'file.data; content:" late"',
                       'http.request_body; content:" late"', "filestore; noalert"], start=1)))
        run = ["-r", traffic(*(way for protocol, way in WAYS if protocol == "http")),
               "-S", rules, *LIMITS[2:]]
        usual, extracted = hornbill(*run), hornbill(*run, "--extract-files")
        self.assertEqual(usual.sids(), [1, 1, 1])
        self.assertEqual(usual.lines("fast.log"), extracted.lines("fast.log"))

    def test_digests_of_whole_files_need_no_store(self):
        digests = write("bad.md5", hashlib.md5(CONTENT).hexdigest())
        rules = write("a.rules", f"alert http any any -> any any (filemd5:{digests}; sid:1;)")
        run = ["-r", traffic(plain, in_a_form, in_ranges), "-S", rules, *LIMITS]
        self.assertEqual(hornbill(*run).sids(), [])
        followed = hornbill(*run, "--set", "files.whole=yes")
        self.assertEqual(followed.sids(), [1, 1, 1])
        self.assertFalse((followed.logs / "filestore").exists())

    def test_what_is_not_whole_says_so(self):
        packed = gzip.compress(CONTENT)[:9000]
        _, rows = extract("-r", traffic(
            download(http_response(CONTENT)[:9000]),
            download(response_with(packed, "Content-Encoding: gzip", "Content-Length: 9000")),
            in_ranges))
        self.assertEqual(sorted(row["complete"] for row in rows),
                         ["no", "no", "range", "range", "yes"])

    def test_a_file_is_complete_only_if_the_capture_shows_both_its_ends(self):
        def endless(link):
            return link.tcp(80).client(http_request()).server(response_with(b"body"))

        def upload(part):
            return lambda link: link.http(
                http_request("/", f"Content-Range: bytes {part}", body=b"body"), http_response(b""))

        for name, way, complete in [
                ("closed", lambda link: endless(link).close(), "yes"), ("open", endless, "no"),
                ("no header", download(b"the end of a body"), "no"),
                ("whole upload", upload("0-3/4"), "yes"), ("part", upload("4-7/8"), "no"),
                ("open FTP", lambda link: over_ftp(link, closes=False), "no"),
                ("from the start", lambda link: over_ftp(link, b"REST 0"), "yes"),
                ("resumed", lambda link: over_ftp(link, b"REST 9"), "no"),
                ("written over", lambda link: over_smb(link, [b"old", b"new"]), "no")]:
            with self.subTest(name):
                self.assertEqual([row["complete"] for row in extract("-r", traffic(way))[1]],
                                 [complete])

    def test_where_synchronous_writes_end(self):
        def writes(*steps):
            def send(link):
                talk = link.tcp(2049)
                for xid, (offset, data, file_size) in enumerate(steps):
                    talk.client(record(nfs_write(xid, offset, data)))
                    talk.server(record(nfs_written(xid, file_size)))
            run, rows = extract("-r", traffic(send))
            return sorted(((run.logs / row["path"]).read_bytes(), row["complete"]) for row in rows)

        self.assertEqual(writes((0, b"a", 1), (1, b"b", 2), (0, b"cd", 2)),
                         [(b"ab", "yes"), (b"cd", "yes")])
        self.assertEqual(writes((0, b"a", 1), (5, b"b", 6)), [(b"a", "no"), (b"b", "no")])
        self.assertEqual(writes((0, b"head", 100)), [(b"head", "no")])

    def test_the_time_of_a_file_is_not_its_flows_timeout(self):
        def later(link):
            link.capture.wait(86400)
            link.ping()

        _, (row,) = extract("-r", traffic(in_nfs_writes, later))
        self.assertEqual(row["time"][:16], "2025-01-01T12:00")

    def test_the_start_of_a_file_on_a_share_is_not_the_file(self):
        _, rows = extract("-r", traffic(four_bytes_by_smb(4), four_bytes_by_smb(5)))
        self.assertEqual([row["complete"] for row in rows], ["yes", "no"])

    def test_a_text_attachment_is_as_it_was_written(self):
        start = MAIL[:MAIL.index(b"base64")]
        mail = start + b"quoted-printable\r\n\r\n..a=3D\r\nb\r\n--b--\r\n.\r\n"
        run, rows = extract("-r", traffic(lambda link: sent_as_mail(link, mail),
                                          lambda link: fetched_as_mail(link, mail)))
        self.assertEqual([(run.logs / row["path"]).read_bytes() for row in rows], [b".a=\r\nb"] * 2)

    def test_a_name_stays_text(self):
        names = {"=1+1": "'=1+1", "../../up": "../../up", "a;@b,c": "a;'@b,c",
                 "e\x1b[2J": r"e\x1b[2J", "\u202efdp.exe": r"\xe2\x80\xaefdp.exe", "ü.txt": "ü.txt"}
        run, rows = extract("-r", traffic(*(
            download(response_with(b"x", f'Content-Disposition: attachment; filename="{name}"',
                                   "Content-Length: 1")) for name in names)))
        self.assertEqual([row["name"] for row in rows], list(names.values()))
        self.assertEqual({(row["sender"], row["receiver"]) for row in rows},
                         {("203.0.113.7", "10.0.0.5")})
        self.assertEqual([path.name for path in run.logs.glob("filestore/*/*")],
                         [hashlib.sha256(b"x").hexdigest()])

    def test_a_second_run_adds_rows_and_uses_the_configured_store(self):
        arguments = ["-r", traffic(plain), "--set", "outputs.file-store.enabled=yes",
                     "--set", "outputs.file-store.dir=kept"]
        first, (row,) = extract(*arguments)
        self.assertEqual((first.logs / "kept" / row["sha256"][:2] / row["sha256"]),
                         first.logs / row["path"])
        hornbill("--extract-files", *arguments, "-l", first.logs)
        heading, one, two = first.lines("files.csv")
        self.assertEqual((heading[:5], one), (b"time,", two))

    def test_any_number_of_workers_gives_the_same(self):
        capture = traffic(*(way for _, way in WAYS))
        rules = write("a.rules", "alert tcp any any -> any any (filesize:>9000; sid:1;)")
        one, many = (extract("-r", capture, "-S", rules, "--threads", count)[0] for count in "14")
        assert_same_logs(one, many, also=["files.csv"])
