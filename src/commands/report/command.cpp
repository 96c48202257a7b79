#include "commands/report/command.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "commands/report/omissions.h"
#include "commands/report/page.h"

namespace hornbill {
namespace report {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view usage = R"(Usage: hornbill report DIR_OR_EVE... [-o FILE]

Writes one self-contained web page about EVE logs, Hornbill's or Suricata's.
A log may be compressed. Of a directory, the files named like eve.json are read.

  -o, --output FILE  where to write the page (default: report.html)
  -h, --help         show this text
)";

struct Request {
    std::vector<std::string> inputs;
    std::string output = "report.html";
    bool wants_help = false;
};

Request parse_request(std::span<const std::string> words) {
    Request request;
    for (std::size_t i = 0; i < words.size(); ++i) {
        std::string_view word = words[i];
        if (word == "-h" || word == "--help") {
            request.wants_help = true;
        } else if (word == "-o" || word == "--output") {
            request.output = ++i < words.size() ? words[i] : "";
        } else if (consume(word, "--output=") || consume(word, "-o")) {
            request.output = word;
        } else if (word.starts_with('-') && word != "-") {
            throw Error{"report has no option {}; see hornbill report --help", word};
        } else {
            request.inputs.emplace_back(word);
        }
    }
    if (request.output.empty()) throw Error{"-o needs the name of the page to write"};
    return request;
}

bool is_same_file(const std::string& one, const std::string& other) {
    std::error_code ignored;
    return fs::equivalent(one, other, ignored);
}

bool holds(std::span<const LogFile> logs, const std::string& path) {
    return std::ranges::any_of(
        logs, [&](const LogFile& messages) { return is_same_file(messages.path(), path); });
}

std::vector<LogFile> logs_of(const Request& request) {
    if (request.inputs.empty())
        throw Error{"report needs an eve.json or its directory; see hornbill report --help"};
    std::vector<LogFile> logs;
    for (const std::string& input : request.inputs)
        for (LogFile& messages : find_logs(input))
            if (!holds(logs, messages.path())) logs.push_back(std::move(messages));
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

Summary summarize(std::span<LogFile> logs) {
    Summary summary;
    for (LogFile& messages : logs) messages.read([&](Bytes line) { summary.add(line); });
    summary.finish();
    const auto has_content = [](const LogFile& messages) {
        return messages.size() > 0 || !messages.damage().empty();
    };
    const auto foreign = std::ranges::find_if(logs, has_content);
    if (summary.records == 0 && foreign != logs.end())
        throw Error{"{} holds no EVE records: {}", foreign->path(),
                    foreign->damage().empty() ? "each is a line of JSON with an event_type"
                                              : foreign->damage()};
    return summary;
}

Evidence collect_evidence(std::span<LogFile> logs, const Summary& summary) {
    Evidence evidence{summary};
    if (evidence.flows().empty()) return evidence;
    for (LogFile& messages : logs) messages.read([&](Bytes line) { evidence.add(line); });
    return evidence;
}

void make_report(const Request& request, Messages& messages) {
    std::vector<LogFile> logs = logs_of(request);
    check_output(request.output, logs);
    const Summary summary = summarize(logs);
    const Evidence evidence = collect_evidence(logs, summary);
    const Findings findings{logs, summary, evidence, describe_faults(logs, summary),
                            describe_omissions(summary, evidence)};

    replace_file(request.output, [&](OpenFile& page) { write_page(page, findings); });

    for (const std::string& fault : findings.faults) messages.warning("{}", fault);
    for (const std::string& omission : findings.omissions) messages.notice("{}", omission);
    messages.notice("Wrote {}: {} of {}, in {}.", request.output, counted(summary.alerts, "alert"),
                    counted(summary.signatures.size(), "signature"),
                    counted(summary.records, "record"));
}

}  // namespace
}  // namespace report

void run_report(std::span<const std::string> arguments, Messages& messages) {
    const report::Request request = report::parse_request(arguments);
    if (request.wants_help) return fmt::print("{}", report::usage);
    report::make_report(request, messages);
}

}  // namespace hornbill
