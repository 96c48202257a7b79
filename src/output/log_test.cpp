#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <latch>
#include <thread>

#include "base/descriptor.h"
#include "config/config.h"
#include "output/blind_spots.h"
#include "output/hex_dump.h"
#include "output/sinks/backlog.h"
#include "output/sinks/file_sink.h"
#include "output/sinks/log_destination.h"
#include "testing/support.h"

namespace hornbill {
namespace {

using testing::HasSubstr;

LogDestination destination_of(const std::string& yaml, const std::string& directory = "/logs") {
    return read_destination(Config{yaml}.root(), directory, "eve.json");
}

TEST(LogDestination, FaultsNameTheKey) {
    for (const std::string yaml :
         {"filetype: pigeon", "filemode: 999", "filemode: 1777", "rotate-interval: 0s",
          "rotate-interval: 5", "rotate-interval: fortnight", "rotate-interval: 4000000000w"})
        EXPECT_THAT(error_of([&] { destination_of(yaml); }),
                    HasSubstr(yaml.substr(0, yaml.find(':') + 1)));
}

TEST(LogDestination, TheNullSinkKeepsNothing) {
    EXPECT_EQ(destination_of("filetype: nullsink").path, "/dev/null");
}

TEST(LogDestination, RotatesOnTheClockOrAfterAPeriod) {
    using namespace std::chrono_literals;
    const Time now = std::chrono::sys_days{std::chrono::year{2024} / 1 / 10} + 5h + 30min + 20500ms;
    const auto wait = [&](const std::string& interval) {
        return LogFile::read(Config{"rotate-interval: " + interval}.root(), "", "")
                   .rotation->due_after(now) -
               now;
    };
    EXPECT_EQ(wait("minute"), 39500ms);
    EXPECT_EQ(wait("30s"), 30s);
    EXPECT_EQ(wait("2w"), 336h);
    // Whatever the zone, the next file begins at its midnight.
    const LogFile daily = LogFile::read({}, "/100%d", "%H:%M:%S");
    EXPECT_EQ(daily.path_at(now + wait("day")), "/100%d/00:00:00");
    EXPECT_LE(wait("day"), 24h);
    EXPECT_THAT(daily.path_at(now + wait("hour")), testing::EndsWith(":00:00"));
}

TEST(HexDump, HasRowsOfSixteenInTwoHalves) {
    const auto dump = [](Bytes bytes) {
        ByteBuffer out;
        append_hex_dump(out, bytes);
        return std::string{out.view()};
    };
    EXPECT_EQ(dump("0123456789abcde\xff\nA"),
              " 0000  30 31 32 33 34 35 36 37  38 39 61 62 63 64 65 FF   01234567 89abcde.\n"
              " 0010  0A 41                                              .A\n");
    EXPECT_THAT(dump(std::string(0x10008, '~')),
                testing::EndsWith(
                    "\n 10000  7E 7E 7E 7E 7E 7E 7E 7E                            ~~~~~~~~ \n"));
}

TEST(FileSink, TakesAllOfALargeOffer) {
    const ScratchDirectory directory;
    const LogDestination destination = destination_of("", directory.path());
    std::string lines;
    for (int line = 0; lines.size() < 1'000'000; ++line) lines += std::to_string(line) + '\n';
    EXPECT_EQ(destination.open(true)->offer(lines), lines.size());
    EXPECT_TRUE(read_text_file(destination.path, 2'000'000) == lines);
}

TEST(FileSink, FullDiskLeavesNoHalfLine) {
    const ScratchDirectory directory;
    const LogDestination destination = destination_of("", directory.path());
    const std::unique_ptr<LogSink> sink = destination.open(true);
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{6, usual.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);

    setrlimit(RLIMIT_FSIZE, &tight);
    const std::size_t taken = sink->offer("one\ntwo\n");
    const std::string refusal = error_of([&] { sink->offer("two\n"); });
    setrlimit(RLIMIT_FSIZE, &usual);
    sink->offer("three\n");

    EXPECT_EQ(taken, 4U);
    EXPECT_THAT(refusal, HasSubstr(destination.path));
    EXPECT_EQ(read_text_file(destination.path, 100), "one\nthree\n");
}

TEST(LogDestination, AThreadedFileHasANumberBeforeItsExtension) {
    for (const auto& [yaml, path] : std::initializer_list<std::pair<std::string, Bytes>>{
             {"", "/logs/eve.1.json"},
             {"filename: a.b/eve", "/logs/a.b/eve.1"},
             {"filename: eve-%d.x.json", "/logs/eve-%d.x.1.json"},
             {"filename: /dev/stdout", "/dev/stdout"},
             {"filetype: unix_stream", "/logs/eve.json"},
         })
        EXPECT_EQ(read_destination(Config{yaml}.root(), "/logs", "eve.json", true).path, path);
}

// The other end of a socket, which reads only when it is told to.
struct LazyReader {
    LazyReader(const std::string& path, int type) {
        unlink(path.c_str());
        socket = bind_unix_socket(path, type | SOCK_NONBLOCK);
        if (type == SOCK_STREAM) listen(socket.get(), 1);
    }
    void accept() { socket = Descriptor{accept4(socket.get(), nullptr, nullptr, SOCK_NONBLOCK)}; }
    std::string take() const {
        std::string bytes(1 << 20, 0);
        bytes.resize(static_cast<std::size_t>(
            std::max<ssize_t>(read(socket.get(), bytes.data(), bytes.size()), 0)));
        return bytes;
    }

    Descriptor socket;
};

TEST(ReaderSink, GivesARestartedReaderTheWholeOfARecordThatWasBegun) {
    const ScratchDirectory directory;
    const LogDestination destination = destination_of("filetype: unix_stream", directory.path());
    std::optional<LazyReader> reader{std::in_place, destination.path, SOCK_STREAM};
    const std::unique_ptr<LogSink> sink = destination.open(true);
    const std::string large = "<" + std::string(4 << 20, 'x') + ">\n";
    EXPECT_EQ(sink->offer("one\n" + large), 4U);

    reader.emplace(destination.path, SOCK_STREAM);
    for (int turn = 0; turn < 2; ++turn) EXPECT_EQ(sink->offer(large), 0U);
    reader->accept();
    std::string received = reader->take();
    while (sink->offer(large) == 0) received += reader->take();
    EXPECT_TRUE(received + reader->take() == large);
}

TEST(ReaderSink, LosesOnlyTheRecordThatFitsNoDatagram) {
    const ScratchDirectory directory;
    const LogDestination destination = destination_of("filetype: unix_dgram", directory.path());
    const LazyReader reader{destination.path, SOCK_DGRAM};
    Messages log;
    Backlog backlog{{{destination.open(false), "", "it"}}, 1, [](std::size_t) {}, log};
    backlog.add(0, std::string(4 << 20, 'x') + "\nsmall\n");
    backlog.drain();
    Stats stats;
    backlog.report(stats);
    EXPECT_EQ(stats.named("unseen.lost_records_by_log.it"), 1U);
    EXPECT_EQ(reader.take(), "small\n");
}

// Takes a line at a time, once its gate is open.
struct GatedSink final : LogSink {
    std::size_t offer(Bytes records) override {
        gate.wait();
        if (is_broken) throw Error{"it is broken"};
        const Bytes line = first(records, records.find('\n') + 1);
        taken += line;
        return line.size();
    }

    std::latch gate{1};
    std::string taken;
    bool is_broken = false;
};

TEST(Backlog, ALogThatHangsLosesWholeRecordsAndHoldsUpNoOther) {
    const auto hung = std::make_shared<GatedSink>(), broken = std::make_shared<GatedSink>();
    broken->is_broken = true;
    broken->gate.count_down();
    Messages log;
    std::vector<std::string> warnings;
    log.listen(Severity::warning,
               [&](Severity, std::string_view text) { warnings.emplace_back(text); });
    Backlog backlog{
        {{hung, "the first", "hung"}, {broken, "", "broken"}}, 10, [](std::size_t) {}, log};
    const auto counter = [&](std::string_view name) {
        Stats stats;
        backlog.report(stats);
        return stats.named(name);
    };

    for (const Bytes records : {"one\n", "two\n", "three\nfour\n"}) backlog.add(0, records);
    backlog.add(1, "five\n");
    while (counter("unseen.lost_records_by_log.broken") == 0) std::this_thread::yield();
    EXPECT_EQ(counter("unseen.backlog_bytes"), 8U);
    hung->gate.count_down();
    backlog.end();
    EXPECT_FALSE(backlog.keep_watch());

    EXPECT_EQ(hung->taken, "one\ntwo\n");
    EXPECT_EQ(counter("unseen.lost_records_by_log.hung"), 2U);
    EXPECT_EQ(counter("unseen.lost_records"), 3U);
    EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("the first is not taking"),
                                               HasSubstr("it is broken")));
}

TEST(LogQueue, LeavesBehindAThreadThatIsStuck) {
    const auto hung = std::make_shared<GatedSink>();
    {
        LogQueue queue{hung, "the disk", 100, [] {}};
        queue.add("one\ntwo\n");
        queue.close(LogQueue::Clock::now() + std::chrono::milliseconds{20});
        EXPECT_EQ(queue.lost(), 2U);
        EXPECT_THAT(queue.take_trouble().loss, HasSubstr("the disk did not take"));
    }
    hung->gate.count_down();
    while (hung.use_count() > 1) std::this_thread::yield();
}

TEST(BlindSpots, ComeAgainAtGrowingPausesWhileTheirCauseLasts) {
    Messages log;
    BlindSpots blind_spots{log};
    std::vector<std::string> warnings;
    int second = 0;
    log.listen(Severity::warning, [&](Severity, std::string_view text) {
        warnings.push_back(fmt::format("{}: {}", second, text.substr(0, text.find(" times"))));
    });
    for (; second < 4000; ++second) {
        Stats stats;
        stats.add("flow.memcap", static_cast<std::uint64_t>(std::min(second + 1, 1000)));
        blind_spots.warn_of_new(stats, Reminder::Clock::time_point{Seconds{second}});
    }
    EXPECT_THAT(warnings, testing::ElementsAre("0: 1", "4: 4 more", "20: 16 more", "84: 64 more",
                                               "340: 256 more", "940: 600 more", "1540: 59 more"));
}

}  // namespace
}  // namespace hornbill
