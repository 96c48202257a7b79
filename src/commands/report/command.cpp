#include "commands/report/command.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.h"
#include "base/words.h"
#include "commands/report/page.h"

namespace hornbill {
namespace report {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const std::string& one, const std::string& other) {
    std::error_code ignored;
    return fs::equivalent(one, other, ignored);
}

bool holds(std::span<const LogFile> logs, const std::string& path) {
    return std::ranges::any_of(logs,
                               [&](const LogFile& log) { return is_same_file(log.path(), path); });
}

std::vector<LogFile> logs_of(std::span<const std::string> inputs) {
    if (inputs.empty())
        throw Error{"report needs an eve.json or its directory; see hornbill report --help"};
    std::vector<LogFile> logs;
    for (const std::string& input : inputs)
        for (LogFile& log : find_logs(input))
            if (!holds(logs, log.path())) logs.push_back(std::move(log));
    return logs;
}

// Mistakes that should not have to wait for a long log to be read.
void check_output(const std::string& output, std::span<const LogFile> logs) {
    if (holds(logs, output)) throw Error{"the page would overwrite the log {}", output};
    std::error_code ignored;
    if (fs::is_directory(output, ignored))
        throw Error{"cannot write {}: it is a directory", output};
    const fs::path directory = fs::path{output}.parent_path();
    if (!directory.empty() && !fs::is_directory(directory, ignored))
        throw Error{"cannot write {}: there is no directory {}", output, directory.string()};
}

void make_report(const Invocation& call) {
    Messages& messages = call.messages;
    const std::string output = call.options.own("output").value_or("report.html");
    if (output.empty()) throw Error{"-o needs the name of the page to write"};
    std::vector<LogFile> logs = logs_of(call.options.operands);
    check_output(output, logs);
    const Findings findings = read_logs(std::move(logs));
    const Remarks remarks = remark_on(findings);
    const std::string capture = call.options.own("capture").value_or("");

    replace_file(output, [&](OpenFile& page) { write_page(page, findings, remarks, capture); });

    for (const std::string& cause : remarks.coverage.blindness) messages.warning("{}", cause);
    for (const std::string& fault : remarks.faults) messages.warning("{}", fault);
    for (const std::string& omission : remarks.omissions) messages.notice("{}", omission);
    messages.notice("Wrote {}: {} of {}, in {}.", output, counted(findings.summary.alerts, "alert"),
                    counted(findings.alerts.signature_count(), "signature"),
                    counted(findings.summary.records, "record"));
}

constexpr auto own_flags = std::to_array<Flag>({
    {'o', "output", "FILE", "where to write the page (default: report.html)"},
    {'r', "capture", "CAPTURE", "what the page's carve commands read (default: as the log says)"},
});

}  // namespace
}  // namespace report

constinit const Command report_command{
    .name = "report",
    .synopsis = "DIR_OR_EVE... [-o FILE] [-r CAPTURE]",
    .help = "write a web page about the alerts",
    .run = report::make_report,
    .own_flags = report::own_flags,
    .takes_common_flags = false,
    .details =
        "Writes one self-contained web page about EVE logs, Hornbill's or Suricata's.\n"
        "A log may be compressed. Of a directory, the files named like eve.json are read.\n",
};

}  // namespace hornbill
