// Files, frames, and the outputs that write files of their own.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/encoding.h"
#include "codec/digests.h"
#include "testing/engine_rig.h"

namespace hornbill {
namespace {

using testing::HasSubstr;

template <std::size_t size>
std::string hex(const Digest<size>& digest) {
    ByteBuffer text;
    append_hex(text, digest.view());
    return std::string{text.view()};
}

std::string stored_path(const std::string& content) {
    const std::string digest = hex(sha256(content));
    return fmt::format("filestore/{}/{}", digest.substr(0, 2), digest);
}

TcpConversation& fetch(TcpConversation& tcp, const std::string& path, const std::string& content) {
    tcp.client(fmt::format("GET {} HTTP/1.1\r\nHost: a\r\n\r\n", path));
    tcp.server(fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", content.size()));
    for (std::size_t at = 0; at < content.size(); at += 8000)
        tcp.server(content.substr(at, 8000)).client();
    return tcp;
}

Traffic download(const std::string& path, const std::string& content, std::uint16_t port = 40000) {
    TcpConversation tcp{{}, {.source_port = port}};
    return fetch(tcp, path, content).close();
}

RigSettings with_output(const std::string& output, std::size_t workers = 0) {
    return {.yaml = fmt::format("outputs.2: {{{}}}\nstream.reassembly.depth: 100kb\n"
                                "app-layer.protocols.http.libhtp.default-config."
                                "response-body-limit: 95kb",
                                output),
            .workers = workers};
}

std::vector<std::string> names_under(const Inspection& result, std::string_view prefix) {
    std::vector<std::string> names;
    for (const auto& [name, content] : result.files)
        if (name.starts_with(prefix)) names.push_back(name);
    return names;
}

constexpr auto pdf = "%PDF-1.4\nsome text";

TEST(FileKeywords, MatchNameTypeSizeAndDigests) {
    const RigSettings lists{.files = {{"md5", hex(md5(pdf)) + "  a.pdf\r\n"},
                                      {"sha1", "# none\n" + hex(sha1("other"))},
                                      {"sha256", hex(sha256(pdf))}}};
    for (const auto& [options, alerts] : std::initializer_list<std::pair<std::string, bool>>{
             {R"(filename:"/A.";)", true},
             {R"(filename:!"a.";)", false},
             {R"(fileext:"PDF";)", true},
             {R"(fileext:"pd";)", false},
             {R"(filemagic:"pdf document";)", true},
             {R"(file.magic; content:"pdf document";)", false},
             {"filesize:18;", true},
             {"filesize:>18;", false},
             {"filemd5:md5;", true},
             {"filemd5:!md5;", false},
             {"filesha1:sha1;", false},
             {"filesha1:!sha1;", true},
             {"filesha256:sha256; filesize:<1kb;", true},
         }) {
        const Inspection result =
            inspect(fmt::format("alert http any any -> any any ({})", options),
                    download("/a.pdf", pdf), lists);
        EXPECT_EQ(result.messages, "") << options;
        EXPECT_EQ(result.column("alert", "alert.signature_id"), alerts ? "1" : "") << options;
    }
}

TEST(FileKeywords, NameTheLineOfAFaultyList) {
    EXPECT_THAT(inspect("alert http any any -> any any (filemd5:list;)", Traffic{},
                        {.files = {{"list", hex(md5("")) + "\nabc"}}})
                    .messages,
                HasSubstr("list: line 2 is skipped: expected a digest of 32"));
}

TEST(FileRecords, HaveDigestsAndTypesOnlyOnRequest) {
    EXPECT_EQ(inspect("", download("/a", pdf)).column("fileinfo", "fileinfo.md5"), "-");
    const Inspection result = inspect("", download("/a", pdf),
                                      {"outputs.1.eve-log: {enabled: yes, types: [files: "
                                       "{force-magic: yes, force-hash: [md5, sha1]}]}"});
    EXPECT_EQ(result.column("fileinfo", "fileinfo.md5"), hex(md5(pdf)));
    EXPECT_EQ(result.column("fileinfo", "fileinfo.sha1"), hex(sha1(pdf)));
    EXPECT_EQ(result.column("fileinfo", "fileinfo.sha256"), "-");
    EXPECT_THAT(result.column("fileinfo", "fileinfo.magic"), HasSubstr("PDF document"));
}

TEST(FileStore, KeepsTheWholeOfAFileThatMatchesAtItsEndAndNothingElse) {
    const std::string wanted = std::string(90'000, 'w') + "needle";
    const Inspection result =
        inspect(R"(alert http any any -> any any (file.data; content:"needle"; filestore;))",
                download("/../../x", wanted).then(download("/b", std::string(90'000, 'u'), 40001)),
                with_output("file-store: {enabled: yes, version: 2}"));
    ASSERT_THAT(names_under(result, "filestore/"), testing::ElementsAre(stored_path(wanted)));
    EXPECT_EQ(result.files.at(stored_path(wanted)), wanted);
    EXPECT_EQ(result.column("fileinfo", "fileinfo.stored"), "true false");
    EXPECT_EQ(result.column("fileinfo", "fileinfo.sid"), "[1] -");
}

TEST(FileStore, GoesPastTheStreamDepthIfToldTo) {
    const std::string large(200'000, 'l');
    const auto state = [&](const std::string& depth) {
        return inspect("alert http any any -> any any (filestore;)", download("/a", large),
                       with_output("file-store: {enabled: yes, version: 2, " + depth + "}"))
            .column("fileinfo", "fileinfo.state");
    };
    EXPECT_EQ(state(""), "TRUNCATED");
    EXPECT_EQ(state("stream-depth: 0"), "CLOSED");
}

TEST(FileStore, GoesPastTheBodyLimit) {
    const Inspection result = inspect(
        "alert http any any -> any any (filestore;)", download("/a", std::string(20'000, 'l')),
        {"outputs.2: {file-store: {enabled: yes, version: 2}}\n"
         "app-layer.protocols.http.libhtp.default-config.response-body-limit: 10000"});
    EXPECT_EQ(result.column("fileinfo", "fileinfo.size"), "20000");
}

TEST(FileStore, FollowsTheScopeOfTheRule) {
    TcpConversation tcp;
    fetch(fetch(tcp, "/a.exe", "one"), "/b.txt", "two").close();
    const auto stored = [&](const std::string& scope) {
        return inspect(R"(alert http any any -> any any (fileext:"exe"; filestore)" + scope + ";)",
                       tcp, with_output("file-store: {enabled: yes, version: 2}"))
            .column("fileinfo", "fileinfo.stored");
    };
    EXPECT_EQ(stored(""), "true false");
    EXPECT_EQ(stored(":both,flow"), "true true");
    EXPECT_EQ(stored(":request,flow"), "false false");
}

TEST(FileStore, NumbersItsFilesAlikeWithAnyNumberOfWorkers) {
    Traffic traffic;
    for (std::uint32_t host = 1; host <= 20; ++host) {
        TcpConversation tcp{{.source = fmt::format("10.0.0.{}", host)}};
        traffic.then(fetch(tcp, "/a", std::to_string(host)).close());
    }
    const auto files = [&](std::size_t workers) {
        auto all = inspect("", traffic,
                           with_output("file-store: {enabled: yes, version: 2, "
                                       "force-filestore: yes, write-fileinfo: yes}",
                                       workers))
                       .files;
        all.erase("test.yaml");
        return all;
    };
    EXPECT_EQ(std::ranges::count_if(
                  files(0), [](const auto& file) { return file.first.starts_with("filestore/"); }),
              40);
    EXPECT_EQ(files(0), files(5));
}

TEST(Frames, AreMatchedWithinTheirBoundsAndShownInTheAlert) {
    const Inspection result = inspect(
        R"(alert http any any -> any any (frame:http1.request; content:"GET"; startswith; content:"|0a|"; endswith;)
alert http any any -> any any (frame:request; content:"HTTP/1.1 200";)
alert tcp any any -> any any (flow:to_client; frame:http1.stream; content:"200 OK"; content:"one";)
alert http any any -> any any (frame:nothing; content:"a";))",
        download("/a", "one"));
    EXPECT_EQ(result.column("alert", "alert.signature_id"), "1 3");
    EXPECT_EQ(result.column("alert", "frame.type"), "request stream");
    EXPECT_EQ(result.values("alert", "frame.payload_printable").at(0),
              "GET /a HTTP/1.1\r\nHost: a\r\n\r\n");
    EXPECT_THAT(result.messages, HasSubstr("there is no frame 'nothing'"));
}

// The size of each packet in the logged captures.
std::string logged_packets(const Inspection& result) {
    std::string sizes;
    for (const std::string& name : names_under(result, "log.pcap.")) {
        Cursor in{after(result.files.at(name), 24)};
        sizes += '[';
        while (!in.empty()) {
            in.skip(12);
            sizes += fmt::format(" {}", in.take(in.le32()).size());
        }
        sizes += " ]";
    }
    return sizes;
}

TEST(PacketLog, TakesWhatItsConditionAndFilterSay) {
    const Traffic traffic = TcpConversation{}.client("nee").client("dle").server().close();
    const auto logged = [&](const std::string& options) {
        return logged_packets(
            inspect(R"(alert tcp any any -> any any (dsize:3; content:"dle";))", traffic,
                    with_output("pcap-log: {enabled: yes, filename: log.pcap, " + options + "}")));
    };
    EXPECT_EQ(logged(""), "[ 54 54 54 57 57 54 54 54 54 ]");
    EXPECT_EQ(logged("bpf-filter: 'greater 55'"), "[ 57 57 ]");
    EXPECT_EQ(logged("conditional: alerts"), "[ 57 57 54 54 54 54 ]");
    EXPECT_EQ(logged("conditional: tag"), "");
}

TEST(PacketLog, IsNamedAfterTheFirstPacketEvenIfThatIsFiltered) {
    const Traffic traffic = Traffic{}.udp("a").wait(5).udp("a longer one");
    const Inspection result =
        inspect("", traffic,
                with_output("pcap-log: {enabled: yes, filename: log, bpf-filter: greater 50}"));
    EXPECT_TRUE(result.files.contains("log.1704067200"));
    EXPECT_FALSE(result.files.contains("log.1704067205"));
}

TEST(PacketLog, BeginsANewFileAtTheLimitAndKeepsTheLatest) {
    Traffic traffic;
    for (std::size_t size = 3000; size < 3004; ++size) traffic.udp(std::string(size - 42, 'x'));
    const auto logged = [&](const std::string& options) {
        return logged_packets(
            inspect("", traffic,
                    with_output("pcap-log: {enabled: yes, filename: log.pcap, limit: 4kb" +
                                options + "}")));
    };
    EXPECT_EQ(logged(""), "[ 3000 ][ 3001 ][ 3002 ][ 3003 ]");
    EXPECT_EQ(logged(", max-files: 2, ts-format: usec"), "[ 3002 ][ 3003 ]");
}

TEST(StreamLog, HasEachStreamInOrder) {
    const Inspection result =
        inspect("", TcpConversation{}.client("ab").client("cd").swap_last_two().server("\x01!"),
                with_output("tcp-data: {enabled: yes, type: both}"));
    EXPECT_EQ(result.files.at("tcp/10.0.0.1_40000-192.0.2.1_80--ts.data"), "abcd");
    EXPECT_THAT(result.files.at("tcp-data.log"),
                testing::EndsWith("-tc:\n 0000  01 21" + std::string(46, ' ') + ".!\n"));
}

TEST(Nfs, IsRecognisedAfterAPing) {
    ByteBuffer ping;
    for (const unsigned word : {1U, 0U, 2U, 100003U, 3U, 0U, 0U, 0U, 0U, 0U})
        append_big_endian(ping, word, 4);
    const std::string call{ping.view()};
    const auto protocol_of = [](const Traffic& traffic) {
        return inspect("", traffic, {"app-layer.protocols.nfs.detection-ports.dp: 7"})
            .column("flow", "app_proto");
    };
    EXPECT_EQ(protocol_of(Traffic{}.udp(call)), "failed");
    EXPECT_EQ(protocol_of(Traffic{}.udp(call).udp(call + std::string(8, '\0'))), "nfs");
}

TEST(Netflow, HasARecordForEachDirectionThatSent) {
    const Inspection result = inspect("", Traffic{}.udp("a").udp_reply("bc").udp("d", {}, 40001),
                                      {"outputs.1.eve-log: {enabled: yes, types: [netflow]}"});
    EXPECT_EQ(result.column("netflow", "src_port"), "40000 7 40001");
    EXPECT_EQ(result.column("netflow", "netflow.bytes"), "43 44 43");
    EXPECT_THAT(result.column("netflow", "ip_v"), testing::Not(testing::HasSubstr("4")));
}

}  // namespace
}  // namespace hornbill
