#include "commands/report/findings.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace hornbill::report {
namespace {

template <typename Visit>
void for_each_line(std::vector<LogFile>& logs, Visit visit) {
    std::uint64_t line = 0;
    for (LogFile& log : logs) log.read([&](Bytes text) { visit(text, ++line); });
}

template <typename Visit>
void for_each_event(std::vector<LogFile>& logs, Visit visit) {
    for_each_line(logs, [&](Bytes text, std::uint64_t line) { visit(Event{text, line}); });
}

void refuse_foreign(const std::vector<LogFile>& logs) {
    for (const LogFile& log : logs)
        if (log.size() > 0 || !log.damage().empty())
            throw Error{
                "{} holds no EVE records: {}", log.path(),
                log.damage().empty() ? "each is a line of JSON with an event_type" : log.damage()};
}

}  // namespace

Findings read_logs(std::vector<LogFile> logs) {
    Findings found;
    for_each_event(logs, [&](const Event& event) {
        found.summary.add(event);
        found.coverage.add(event);
        found.identities.add(event);
        found.alerts.add(event);
    });
    if (found.summary.records == 0) refuse_foreign(logs);
    if (found.summary.alerts > limits::alerts) {
        found.alerts = AlertList{found.alerts.fair_quota()};
        for_each_event(logs, [&](const Event& event) { found.alerts.add(event); });
    }

    // These need to know which flows alerted.
    found.inventory = Inventory{found.alerts};
    found.evidence = Evidence{found.alerts};
    for_each_event(logs, [&](const Event& event) {
        found.inventory.add(event);
        found.evidence.survey(event);
    });
    if (found.evidence.choose())
        for_each_line(logs,
                      [&](Bytes text, std::uint64_t line) { found.evidence.collect(text, line); });
    found.logs = std::move(logs);
    return found;
}

}  // namespace hornbill::report
