#include "commands/report/omissions.h"

#include <fmt/format.h>

#include "base/words.h"
#include "commands/report/limits.h"

namespace hornbill::report {

std::vector<std::string> describe_faults(std::span<const LogFile> logs, const Summary& summary) {
    std::vector<std::string> faults;
    for (const LogFile& log : logs) {
        if (!log.damage().empty())
            faults.push_back(fmt::format("{} ends early: {}.", log.path(), log.damage()));
        if (log.has_shrunk())
            faults.push_back(
                fmt::format("{} shrank while it was read, so flows lack records.", log.path()));
        if (log.long_lines() > 0)
            faults.push_back(fmt::format("Skipped {} of more than {} MiB in {}.",
                                         counted(log.long_lines(), "line"),
                                         limits::line_bytes >> 20U, log.path()));
    }
    if (summary.lines > summary.records)
        faults.push_back(fmt::format("Skipped {}: torn, or not EVE.",
                                     counted(summary.lines - summary.records, "line")));
    if (summary.undated_records > 0)
        faults.push_back(fmt::format("The timeline lacks {} without a readable time.",
                                     counted(summary.undated_records, "record")));
    return faults;
}

std::vector<std::string> describe_omissions(const Summary& summary, const Evidence& evidence) {
    std::uint64_t listed_alerts = 0;
    std::uint64_t alerts_with_flows = 0;
    std::uint64_t bare_signatures = 0;
    for (const auto& [id, signature] : summary.signatures) {
        listed_alerts += signature.alerts;
        if (evidence.choices_of(id).empty()) ++bare_signatures;
        for (const Evidence::Choice& choice : evidence.choices_of(id))
            alerts_with_flows += choice.alerts;
    }
    std::uint64_t records = 0;
    for (const Evidence::Flow& flow : evidence.flows()) records += flow.left_out;

    std::vector<std::string> omissions;
    if (summary.alerts > listed_alerts)
        omissions.push_back(fmt::format(
            "Only the first {} are listed, which leaves {} out of the list and the timeline.",
            counted(limits::signatures, "signature"),
            counted(summary.alerts - listed_alerts, "alert")));
    if (listed_alerts > alerts_with_flows)
        omissions.push_back(fmt::format(
            "The flows of {} are not on the page, which holds at most {} for a signature and {} "
            "in all. The counts include them.",
            counted(listed_alerts - alerts_with_flows, "alert"), limits::flows_per_signature,
            with_commas(limits::flows)));
    if (bare_signatures > 0)
        omissions.push_back(
            fmt::format("There was no room for any flow of the last {} by severity.",
                        counted(bare_signatures, "signature")));
    if (records > 0)
        omissions.push_back(fmt::format(
            "The flows on the page lack {}: too many, too large or malformed. Each flow says how "
            "many.",
            counted(records, "record")));
    return omissions;
}

}  // namespace hornbill::report
