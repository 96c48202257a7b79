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
    const FileSourceOptions given = file_source_settings(config);
    FileSourceOptions capture = options.capture;
    capture.filter = read_filter(options);
    if (capture.filter.empty()) capture.filter = given.filter;
    capture.recursive = capture.recursive || given.recursive;
    capture.continuous = capture.continuous || given.continuous;
    capture.delete_when_done = capture.delete_when_done || given.delete_when_done;
    capture.delay = given.delay;
    capture.poll_interval = given.poll_interval;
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

std::optional<LiveSettings> live_settings_of(const Options& options, const Setting& config) {
    if (!options.live) return std::nullopt;
    LiveRequest request = *options.live;
    request.filter = read_filter(options);
    return LiveSettings{config, request};
}

Threading threading_of(const Setting& config, std::optional<std::size_t> workers,
                       const std::optional<LiveSettings>& live) {
    Threading threading{config, workers};
    if (live) threading.go_live(*live);
    return threading;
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
