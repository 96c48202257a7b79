#include "commands/report/remarks.h"

#include <fmt/format.h>

#include "base/words.h"
#include "commands/report/limits.h"

namespace hornbill::report {
namespace {

std::vector<std::string> describe_faults(const Findings& findings) {
    const Summary& summary = findings.summary;
    std::vector<std::string> faults;
    for (const LogFile& log : findings.logs) {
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
    if (summary.unreadable_lines > 0)
        faults.push_back(fmt::format("Skipped {}: torn, or not EVE.",
                                     counted(summary.unreadable_lines, "line")));
    if (summary.undated_records > 0)
        faults.push_back(fmt::format("The timeline lacks {} without a readable time.",
                                     counted(summary.undated_records, "record")));
    if (const std::size_t rows = findings.alerts.rows().size(); rows < summary.alerts)
        faults.push_back(
            fmt::format("The page holds at most {}, so its lists, counts and timeline lack {}. It "
                        "has the first {} of each signature.",
                        counted(limits::alerts, "alert"), with_commas(summary.alerts - rows),
                        with_commas(findings.alerts.quota())));
    return faults;
}

std::vector<std::string> describe_omissions(const Findings& findings) {
    std::vector<std::string> omissions;
    const auto say = [&](std::uint64_t count, std::string_view noun,
                         fmt::format_string<std::string> sentence) {
        if (count > 0) omissions.push_back(fmt::format(sentence, counted(count, noun)));
    };
    say(findings.alerts.rows().size() - findings.evidence.alerts_with_record(), "alert",
        "The page has a row, but not the whole record, for {}.");
    say(findings.alerts.rows_without_subject(), "alert",
        "There was no room for the name, URL or file in the rows of {}.");
    say(findings.evidence.left_out(), "record",
        "The flows on the page lack {}: too many, too large or malformed. Each flow says how "
        "many.");
    const Inventory::Rooms& files = findings.inventory.file_rooms();
    const Inventory::Rooms& names = findings.inventory.name_rooms();
    say(files.alerted.left_out, "file",
        "The list of files lacks the last {} of flows that alerted.");
    say(files.quiet.left_out, "file",
        "The list of files lacks the last {} of flows that did not alert.");
    say(names.alerted.left_out, "request", "The list of names lacks {} of flows that alerted.");
    say(names.quiet.left_out, "request", "The list of names lacks {} of flows that did not alert.");
    say(findings.identities.left_out(), "mention",
        "The hosts lack {} of further MACs, names, users or software.");
    if (findings.summary.host_bytes.has_forgotten())
        omissions.push_back(
            fmt::format("There were too many hosts to list the quietest, and a host's traffic may "
                        "be up to {} higher.",
                        spell_bytes(static_cast<double>(findings.summary.host_bytes.error()))));
    return omissions;
}

}  // namespace

Remarks remark_on(const Findings& findings) {
    return {findings.coverage.judge(findings.summary.alerts), describe_faults(findings),
            describe_omissions(findings)};
}

}  // namespace hornbill::report
