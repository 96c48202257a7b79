#include "output/sinks/syslog_sink.h"

#include "base/text.h"
#include "output/sinks/log_destination.h"

namespace hornbill {
namespace {

struct SyslogOptions {
    std::string identity;
    int facility, level;
};

constexpr auto syslog_levels = std::to_array<Spelling<int>>({{"emergency", LOG_EMERG},
                                                             {"alert", LOG_ALERT},
                                                             {"critical", LOG_CRIT},
                                                             {"error", LOG_ERR},
                                                             {"warning", LOG_WARNING},
                                                             {"notice", LOG_NOTICE},
                                                             {"info", LOG_INFO},
                                                             {"debug", LOG_DEBUG}});

constexpr auto syslog_rows = table_of<SyslogOptions>({
    {"identity", as::text<&SyslogOptions::identity>, "suricata", "The program's name in syslog"},
    {"facility", as::choice<&SyslogOptions::facility, syslog_facilities>, "local0", "In syslog"},
    {"level", as::choice<&SyslogOptions::level, syslog_levels>, "info", "In syslog"},
});

class SyslogSink final : public LogSink {
public:
    explicit SyslogSink(SyslogOptions options) : options_{std::move(options)} {
        openlog(options_.identity.c_str(), LOG_PID | LOG_NDELAY, LOG_USER);
    }
    // The C library keeps the pointer to the identity until then.
    ~SyslogSink() override { closelog(); }

    std::size_t offer(Bytes lines) override {
        const Bytes line = cut(lines, '\n').before;
        syslog(options_.facility | options_.level, "%.*s", static_cast<int>(line.size()),
               line.data());
        return std::min(line.size() + 1, lines.size());
    }

private:
    SyslogOptions options_;
};

LogDestination to_syslog(const Setting& entry, const std::string& /*directory*/,
                         const std::string& /*name*/) {
    const SyslogOptions options = syslog_rows.read(entry);
    return {.path = "syslog",
            .open = [options](bool) { return std::make_unique<SyslogSink>(options); },
            .channel = options.facility | options.level};
}

}  // namespace

constinit const SinkType syslog_sink{syslog_rows, to_syslog};

}  // namespace hornbill
