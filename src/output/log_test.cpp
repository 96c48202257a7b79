#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "config/config.h"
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
    for (const std::string yaml : {"filetype: pigeon", "filetype: redis", "filemode: 999",
                                   "filemode: 1777", "rotate-interval: 0s", "rotate-interval: 5",
                                   "rotate-interval: fortnight", "rotate-interval: 4000000000w"})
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

struct SippingSink final : LogSink {
    std::size_t offer(Bytes records) override {
        if (is_broken) throw Error{"it is broken"};
        taken += first(records, 3);
        return first(records, 3).size();
    }

    std::string taken;
    bool is_broken = false;
};

TEST(Backlog, LosesWholeRecordsOfOneOutletAndSaysSoOnce) {
    SippingSink slow;
    SippingSink broken;
    broken.is_broken = true;
    Messages log;
    std::vector<std::string> warnings;
    log.listen(Severity::warning,
               [&](Severity, std::string_view text) { warnings.emplace_back(text); });
    Backlog backlog{{{&slow, "slow"}, {&broken, "broken"}}, 10, log};

    for (int round = 0; round < 2; ++round) {
        for (const Bytes records : {"one\n", "two\n", "three\nfour\n"}) backlog.add(0, records);
        backlog.add(1, "five\n");
        while (slow.taken.size() < std::size_t{8} << round) backlog.work_off();
    }
    broken.is_broken = false;
    backlog.add(1, "six\n");
    backlog.end();
    while (backlog.work_off()) {
    }

    EXPECT_EQ(slow.taken, "one\ntwo\none\ntwo\n");
    EXPECT_EQ(broken.taken, "six\n");
    EXPECT_EQ(backlog.lost(), 6U);
    EXPECT_THAT(warnings,
                testing::ElementsAre(HasSubstr("slow is not taking"), HasSubstr("it is broken")));
}

}  // namespace
}  // namespace hornbill
