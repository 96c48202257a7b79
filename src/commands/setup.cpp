#include "commands/setup.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "commands/installation.h"

namespace hornbill {

std::string read_filter(const Options& options) {
    std::string filter = fmt::format("{}", fmt::join(options.words, " "));
    if (options.filter_file.empty()) return filter;
    const std::string text = read_text_file(options.filter_file, std::size_t{1} << 20U);
    for (const Line& line : content_lines(text))
        filter += fmt::format(" {}", cut(line.text, '#').before);
    return filter;
}

FileSourceOptions capture_options(const Options& options, const Setting& config) {
    const Setting section = config["pcap-file"];
    FileSourceOptions capture = options.capture;
    capture.recursive = capture.recursive || section["recursive"].boolean(false);
    capture.filter = read_filter(options);
    if (capture.filter.empty()) capture.filter = config["bpf-filter"].text();
    capture.continuous = capture.continuous || section["continuous"].boolean(false);
    capture.delete_when_done =
        capture.delete_when_done || section["delete-when-done"].boolean(false);
    if (section["delay"].has_value()) capture.delay = Seconds{section["delay"].integer(0)};
    if (section["poll-interval"].has_value())
        capture.poll_interval = Seconds{section["poll-interval"].integer(0)};
    return capture;
}

FileSourceOptions capture_to_study(const Options& options, const Setting& config) {
    require_capture(options);
    FileSourceOptions capture = capture_options(options, config);
    capture.continuous = false;
    capture.delete_when_done = false;
    return capture;
}

void require_capture(const Options& options) {
    if (options.capture.path.empty())
        throw Error{"name a capture with -r, or an interface with -i; see hornbill --help"};
}

RuleRequest rule_request(const Options& options, const Topology& topology) {
    return {options.rules, options.errors_are_fatal, topology.capacity()};
}

std::shared_ptr<const Ruleset> first_rules(const Settings& settings, const Setting& config,
                                           const RuleRequest& request, Messages& messages) {
    std::shared_ptr<const Ruleset> rules = prepare_rules(settings, config, request, messages);
    if (!rules || rules->loaded().loaded > 0) return rules;
    const std::optional<std::string> starters = find_starter_rules();
    messages.warning(
        "no rules are loaded, so there will be no alerts; name {}a file of them with -S, or fetch "
        "ET Open with: suricata-update --suricata \"$(command -v hornbill)\"",
        starters ? fmt::format("the starter rules with -S '{}/*.rules' or ", *starters) : "");
    return rules;
}

}  // namespace hornbill
