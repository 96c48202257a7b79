// What ties the flows of a pair of hosts together comes out the same however they are dealt.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "protocol/range_table.h"
#include "testing/engine_rig.h"

namespace hornbill::pairs {
namespace {

using std::string;

// Returns what one thread makes of it.
Inspection inspect_every_way(std::string_view rules, const Traffic& traffic, const string& yaml) {
    const Inspection single = inspect(rules, traffic, {.yaml = yaml});
    std::size_t batch_size = 1;
    for (const char* scheduler : {"hash", "ippair", "ftp-hash", "round-robin", "active-packets"})
        for (const std::size_t workers : {1U, 2U, 7U, 64U}) {
            batch_size = batch_size * 7 % 501;
            const Inspection shared =
                inspect(rules, traffic,
                        {.yaml = fmt::format("{}\nautofp-scheduler: {}", yaml, scheduler),
                         .workers = workers,
                         .batch_size = batch_size});
            for (const char* log : {"eve.json", "fast.log"})
                EXPECT_TRUE(shared.files.at(log) == single.files.at(log))
                    << log << " with " << workers << " workers and " << scheduler;
        }
    return single;
}

TEST(PairRules, SeeAllFlowsOfThePair) {
    constexpr auto rules =
        R"(alert udp any any -> any any (content:"a"; xbits:toggle,x,track ip_pair; noalert;)
alert udp any any -> any any (content:"b"; xbits:isset,x,track ip_pair;)
alert udp any any -> any any (content:"b"; threshold:type threshold, track by_both, count 4, seconds 9;)
drop udp any any -> any any (content:"b"; detection_filter:track by_both, count 17, seconds 9;))";
    Traffic traffic;
    for (std::uint16_t port = 1000; port < 1040; ++port)
        for (const char* host : {"10.0.0.1", "10.0.0.2"})
            traffic.udp(port % 2 == 0 ? "a" : "b", {host, "192.0.2.1"}, port);
    const auto sids = inspect_every_way(rules, traffic, "").values("alert", "alert.signature_id");
    EXPECT_EQ(std::ranges::count(sids, "2"), 2 * 10);
    EXPECT_EQ(std::ranges::count(sids, "3"), 2 * 5);
    EXPECT_EQ(std::ranges::count(sids, "4"), 2 * 3);
}

// A control connection, and then the data connection for the file "f".
struct FtpSession {
    string client, server;  // in this order, before RETR
    bool is_active;
    std::uint16_t port = 21;
    std::size_t segment = 999;
    build::Ip ip{};

    // `<N>` in the dialogue stands for the data port, and `<M>` for the same as two bytes.
    Traffic traffic(std::uint16_t data_port) const {
        TcpConversation control{ip, {static_cast<std::uint16_t>(data_port + 9000), port}};
        const auto say = [&](Direction direction, string text) {
            if (const std::size_t at = text.find("<N>"); at != string::npos)
                text.replace(at, 3, std::to_string(data_port));
            if (const std::size_t at = text.find("<M>"); at != string::npos)
                text.replace(at, 3, fmt::format("{},{}", data_port / 256, data_port % 256));
            for (std::size_t at = 0; at < text.size(); at += segment)
                control.send(direction, text.substr(at, segment));
        };
        control.server("220 FTP\r\n").client("USER a\r\n").server("230 ok\r\n");
        say(Direction::to_server, client);
        say(Direction::to_client, server);
        control.client("RETR f\r\n").server("150 ok\r\n");

        build::Ip data_ip = ip;
        if (is_active) std::swap(data_ip.source, data_ip.destination);
        const Direction from_server = is_active ? Direction::to_server : Direction::to_client;
        return Traffic{control}.then(
            TcpConversation{data_ip, {20, data_port}}.send(from_server, "needle").close());
    }
};

std::vector<FtpSession> ftp_sessions() {
    const build::Ip v6{"2001:db8::1", "2001:db8::2"};
    return {
        {"PASV\r\n", "227 ok (1,2,3,4,<M>)\r\n", false},
        {"PORT 1,2,3,4,<M>\r\n", "200 ok\r\n", true},
        {.client = "EPSV\r\n", .server = "229 ok (|||<N>|)\r\n", .is_active = false, .ip = v6},
        {.client = "eprt |2|::1|<N>|\r\n", .server = "200 ok\r\n", .is_active = true, .ip = v6},
        {"TYPE I\r\nPASV\r\n", "200 ok\r\n227 ok (1,2,3,4,<M>)\r\n", false},
        {"TYPE I\r\nPORT 1,2,3,4,<M>\r\n", "200 ok\r\n200 ok\r\n", true},
        {"PASV\r\nEPSV\r\n", "227 ok (1,2,3,4,0,9)\r\n229 ok (|||<N>|)\r\n", false},
    };
}

constexpr auto ftp_rule = R"(alert ftp-data any any -> any any (file.data; content:"needle";))";

TEST(Ftp, DataConnectionsAreFoundOnAnyPortAndHoweverLinesAreCut) {
    for (FtpSession session : ftp_sessions()) {
        Traffic traffic;
        std::uint16_t sessions = 0;
        for (const int port : {21, 2121})
            for (const int segment : {1, 2, 3, 5, 9, 17, 999}) {
                session.port = static_cast<std::uint16_t>(port);
                session.segment = static_cast<std::size_t>(segment);
                // Other hosts each time, so that no hint of an earlier session helps.
                const bool is_v6 = session.ip.source.find(':') != string::npos;
                session.ip.source = (is_v6 ? "2001:db8::1:" : "10.1.0.") + std::to_string(sessions);
                traffic.then(session.traffic(2000 + sessions++));
            }
        const Inspection result = inspect(ftp_rule, traffic);
        EXPECT_EQ(result.values("alert", "").size(), sessions) << session.client;
        EXPECT_EQ(result.stats["app_layer.expectations"], 0);
    }
}

TEST(Ftp, GivesTheSameBytesHoweverItIsDealt) {
    Traffic traffic;
    std::uint16_t sessions = 0;
    for (const int segment : {999, 7, 1})
        for (const int port : {21, 2121})
            for (FtpSession session : ftp_sessions()) {
                session.port = static_cast<std::uint16_t>(port);
                session.segment = static_cast<std::size_t>(segment);
                // A false hint for any port, which some workers will have dropped.
                const auto other_port = static_cast<std::uint16_t>(4000 + sessions);
                traffic.then(TcpConversation{session.ip, {other_port, 80}}
                                 .client("GET / HTTP/1.1\r\n\r\n")
                                 .server("HTTP/1.1 200 OK\r\n\r\n")
                                 .client()
                                 .server("22")
                                 .close());
                traffic.then(session.traffic(2000 + sessions++));
            }
    const Inspection result = inspect_every_way(ftp_rule, traffic, "");
    EXPECT_EQ(result.values("alert", "").size(), sessions);
    EXPECT_THAT(result.values("fileinfo", "fileinfo.filename"),
                testing::Contains("f").Times(sessions));
}

// A client that opens a connection for each range.
class Downloads {
public:
    Downloads& get(std::size_t offset, const string& body, std::size_t size = 6,
                   const string& path = "/f", std::int64_t seconds = 0) {
        const string head = fmt::format(
            "HTTP/1.1 206 OK\r\nContent-Range: bytes {}-{}/{}\r\nContent-Length: {}\r\n\r\n{}",
            offset, offset + body.size() - 1, size, body.size(), body.front());
        traffic.then(TcpConversation{{}, {++port_, 80}}
                         .client("GET " + path + " HTTP/1.1\r\nHost: a\r\n\r\n")
                         .server(head)
                         .client()
                         .wait(seconds)
                         .server(body.substr(1))
                         .close());
        return *this;
    }
    Downloads& wait(std::int64_t seconds) {
        traffic.wait(seconds);
        return *this;
    }

    Traffic traffic;

private:
    std::uint16_t port_ = 2000;
};

constexpr auto needle_rule = R"(alert http any any -> any any (file.data; content:"needle";))";

TEST(Ranges, AreJoinedAcrossConnections) {
    struct Case {
        const char* name;
        Downloads downloads;
        string sizes;  // of the files
        std::size_t alerts;
        string setting{};
        std::uint64_t losses = 0, too_large = 0;
    };
    using D = Downloads;
    for (const Case& row : std::vector<Case>{
             {"in order", D{}.get(0, "nee").get(3, "dle"), "3 3 6", 1},
             {"backwards", D{}.get(4, "le").get(2, "ed").get(0, "ne"), "2 2 2 6", 1},
             {"the front stands", D{}.get(0, "nee").get(1, "XXdle"), "3 5 6", 1},
             {"then the lower offset", D{}.get(3, "Xle").get(0, "need"), "3 4 6", 1},
             {"a longer repeat", D{}.get(2, "ed").get(2, "edle").get(0, "ne"), "2 4 2 6", 1},
             {"a hole", D{}.get(0, "ne").get(3, "dle"), "2 3", 0},
             {"two files", D{}.get(0, "nee").get(3, "dle", 6, "/g"), "3 3", 0},
             {"twice", D{}.get(0, "nee").get(3, "dle").get(0, "nee").get(3, "dle"), "3 3 6 3 3 6",
              2},
             {"in time", D{}.get(0, "nee").wait(59).get(3, "dle"), "3 3 6", 1},
             {"too late", D{}.get(0, "nee").wait(61).get(3, "dle"), "3 3", 0},
             {"a longer timeout", D{}.get(0, "nee").wait(61).get(3, "dle"), "3 3 6", 1,
              "timeout: 99"},
             {"slow", D{}.get(0, "nee").get(3, "dle", 6, "/f", 200), "3 3 6", 1},
             {"too large", D{}.get(0, "nee").get(3, "dle"), "3 3", 0, "memcap: 5", 0, 2},
             {"an unfinished file gives way",
              D{}.get(0, "video", 6, "/g").get(0, "nee").get(3, "dle"), "5 3 3 6", 1, "memcap: 6"},
             {"a loss", D{}.get(0, "nee").get(0, "video", 6, "/g").get(3, "dle"), "3 5 3", 0,
              "memcap: 6", 1},
         }) {
        SCOPED_TRACE(row.name);
        const Inspection result =
            inspect(needle_rule, row.downloads.traffic,
                    {.yaml = "app-layer.protocols.http.byterange: {" + row.setting + "}"});
        EXPECT_EQ(result.column("fileinfo", "fileinfo.size"), row.sizes);
        EXPECT_EQ(result.values("alert", "").size(), row.alerts);
        EXPECT_EQ(result.stats.named("unseen.http.ranges"), row.losses);
        EXPECT_EQ(result.stats.named("unseen.large_files_in_ranges"), row.too_large);
    }
}

TEST(Ranges, OfALargeFileWaitOnlyIfTheyAreLikelyToBeItsLast) {
    constexpr std::size_t parts = 17, part = 1U << 20U;
    const auto fetch = [](std::size_t last, const Tick& tick) {
        RangeTable table;
        Transaction transaction{*std::pmr::new_delete_resource()};
        const FileRange::Terms terms{{.memcap = 100 * part, .timeout = Seconds{60}}, {}, nullptr};
        std::size_t turns = 0;
        for (std::size_t count = 1; count <= parts; ++count) {
            FileRange range{&terms, 0, {}, {}, (last + count) % parts * part, parts * part, {}};
            range.content.assign(string(part, 'x'));
            const RangeTable::Entry entry{range, tick.time, tick};
            if (entry.is_likely_last()) ++turns;
            table.add(entry, entry.is_likely_last() ? &transaction : nullptr);
        }
        return std::tuple{turns, transaction.files.size(), table.lost_files()};
    };
    EXPECT_EQ(fetch(16, {}), std::tuple(5, 1, 0));
    EXPECT_EQ(fetch(12, {}), std::tuple(5, 1, 0));
    EXPECT_EQ(fetch(11, {}), std::tuple(5, 0, 1));
}

TEST(Ranges, AreForgottenInTheEnd) {
    const auto held_after = [](std::int64_t seconds) {
        Downloads downloads;
        downloads.get(0, string(1000, 'x'), 2000, "/g");
        for (; seconds > 0; seconds -= 50) downloads.wait(50).traffic.udp("tick");
        return inspect("", downloads.get(0, "nee").get(3, "dle").traffic)
            .stats["http.byterange.memuse"];
    };
    EXPECT_GT(held_after(0), 1000);
    EXPECT_EQ(held_after(700), 0);
}

TEST(Ranges, GiveTheSameBytesHoweverTheyAreDealt) {
    Downloads downloads;
    for (const std::size_t offset : {4U, 0U, 2U})
        for (int file = 0; file < 10; ++file)
            downloads.get(offset, string{"needle"}.substr(offset, 2), 6, fmt::format("/{}", file));
    EXPECT_EQ(inspect_every_way(needle_rule, downloads.traffic, "").values("alert", "").size(), 10);
}

}  // namespace
}  // namespace hornbill::pairs
