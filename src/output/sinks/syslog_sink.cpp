#include "output/sinks/syslog_sink.h"

#include <fmt/chrono.h>
#include <unistd.h>

#include <atomic>

#include "base/text.h"
#include "base/wall_clock.h"

namespace hornbill {
namespace {

constexpr auto syslog_rows = syslog_table("info");

class SyslogSink final : public LogSink {
public:
    SyslogSink(const SyslogOptions& options, bool is_for_capture)
        : client_{options.identity},
          priority_{options.facility | options.level},
          is_for_capture_{is_for_capture} {}

    std::size_t offer(Bytes lines) override try {
        return send_first(lines);
    } catch (const Setback& setback) {
        if (!is_for_capture_) throw;
        lost_ += setback.lost;
        return setback.used;
    }

    void report(Stats& stats) const override { report_lost_records(stats, "syslog", lost_); }

private:
    std::size_t send_first(Bytes lines) {
        const Bytes line = first(lines, lines.find('\n') + 1);
        try {
            if (client_.send(priority_, cut(line, '\n').before)) return line.size();
        } catch (const Setback& too_large) {
            throw Setback{too_large, line.size(), 1};
        } catch (const Error& error) {
            throw Setback{error, lines.size(), give_up(lines)};
        }
        client_.pause();
        return 0;
    }

    SyslogClient client_;
    int priority_;
    // A sensor's configuration is often borrowed to read a capture where no daemon runs. That is
    // no reason to do without the other logs.
    bool is_for_capture_;
    std::atomic<std::uint64_t> lost_{0};
};

LogDestination to_syslog(const Setting& entry, const std::string& /*directory*/,
                         const std::string& /*name*/) {
    return syslog_destination(syslog_rows.read(entry));
}

}  // namespace

bool SyslogClient::send(int priority, Bytes line) {
    std::string heading = std::exchange(heading_, {});
    if (heading.empty())  // RFC 3164, section 4.1
        heading = fmt::format("<{}>{:%b %e %H:%M:%S} {}[{}]: ", priority,
                              fmt::localtime(epoch_seconds(wall_clock())), identity_, getpid());
    link_.connect();
    std::string message = heading + std::string{line};
    if (link_.is_stream()) message += '\0';
    if (link_.send(message, '\0') == message.size()) return true;
    heading_ = std::move(heading);
    return false;
}

void SyslogClient::post(int priority, Bytes line) try {
    if (stuck_ && !send(stuck_->first, stuck_->second)) return;
    stuck_.reset();
    for (int tries = 0; tries < 5; ++tries, pause())
        if (send(priority, line)) return;
    stuck_.emplace(priority, line);
} catch (const Error&) {
    stuck_.reset();
}

LogDestination syslog_destination(const SyslogOptions& options) {
    return {.path = "syslog",
            .open =
                [options](bool is_for_capture) {
                    return std::make_unique<SyslogSink>(options, is_for_capture);
                },
            .channel = fmt::format("{} {}", options.facility | options.level, options.identity)};
}

constinit const SinkType syslog_sink{syslog_rows, to_syslog};

}  // namespace hornbill
