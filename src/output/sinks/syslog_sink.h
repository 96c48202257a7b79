#pragma once

#include <syslog.h>

#include <optional>
#include <string>
#include <utility>

#include "config/row.h"
#include "output/sinks/log_destination.h"
#include "output/sinks/reader_link.h"

namespace hornbill {

inline constexpr auto syslog_facilities = std::to_array<Spelling<int>>(
    {{"auth", LOG_AUTH},     {"authpriv", LOG_AUTHPRIV}, {"cron", LOG_CRON},
     {"daemon", LOG_DAEMON}, {"ftp", LOG_FTP},           {"kern", LOG_KERN},
     {"lpr", LOG_LPR},       {"mail", LOG_MAIL},         {"news", LOG_NEWS},
     {"security", LOG_AUTH}, {"syslog", LOG_SYSLOG},     {"user", LOG_USER},
     {"uucp", LOG_UUCP},     {"local0", LOG_LOCAL0},     {"local1", LOG_LOCAL1},
     {"local2", LOG_LOCAL2}, {"local3", LOG_LOCAL3},     {"local4", LOG_LOCAL4},
     {"local5", LOG_LOCAL5}, {"local6", LOG_LOCAL6},     {"local7", LOG_LOCAL7}});

struct SyslogOptions {
    std::string identity;
    int facility, level;
};

inline constexpr auto syslog_levels = std::to_array<Spelling<int>>({{"emergency", LOG_EMERG},
                                                                    {"alert", LOG_ALERT},
                                                                    {"critical", LOG_CRIT},
                                                                    {"error", LOG_ERR},
                                                                    {"warning", LOG_WARNING},
                                                                    {"notice", LOG_NOTICE},
                                                                    {"info", LOG_INFO},
                                                                    {"debug", LOG_DEBUG}});

constexpr auto syslog_table(std::string_view usual_level) {
    return table_of<SyslogOptions>({
        {"identity", as::text<&SyslogOptions::identity>, "suricata",
         "The program's name in syslog"},
        {"facility", as::choice<&SyslogOptions::facility, syslog_facilities>, "local0",
         "In syslog"},
        {"level", as::choice<&SyslogOptions::level, syslog_levels>, usual_level, "In syslog"},
    });
}

LogDestination syslog_destination(const SyslogOptions& options);

// Speaks to the daemon as `syslog` does, which would wait for it and report no failure.
class SyslogClient {
public:
    explicit SyslogClient(std::string identity) : identity_{std::move(identity)} {}

    // Returns false if the daemon is not ready, and must then be called again with the same line.
    // Throws an Error if there is no daemon.
    bool send(int priority, Bytes line);
    void pause() const { link_.pause(); }
    // In place of `send`, for a message of the engine's own: it is dropped while the daemon is
    // absent or stalled.
    void post(int priority, Bytes line);

private:
    std::string identity_;
    ReaderLink link_{_PATH_LOG, ReaderLink::Kind::either_socket};
    std::string heading_;                               // of the message that is on its way
    std::optional<std::pair<int, std::string>> stuck_;  // a message that was posted
};

}  // namespace hornbill
