// How often a rule alerts, from its own keywords or from threshold.config, and tags.
#include "rules/thresholds.h"

#include <algorithm>

#include "rules/arguments.h"
#include "rules/rule_builder.h"
#include "rules/rule_file.h"

namespace hornbill {
namespace {

using ThresholdType = Threshold::Type;

Threshold threshold_from(ThresholdType type, Arguments& arguments) {
    using enum Tracked;
    Threshold threshold{.type = type};
    threshold.tracked = one_of<Tracked>(arguments.required("track"), {{"by_src", source},
                                                                      {"by_dst", destination},
                                                                      {"by_both", pair},
                                                                      {"by_rule", rule},
                                                                      {"by_flow", flow}});
    threshold.count = parse_number(arguments.required("count"), UINT32_MAX);
    if (threshold.count == 0 && type > ThresholdType::both) throw Error{"count must not be 0"};
    if (threshold.count == 0 && type != ThresholdType::both) threshold.count = 1;
    if (type == ThresholdType::backoff) {
        threshold.multiplier = parse_number(arguments.required("multiplier"), UINT32_MAX);
        if (threshold.tracked != flow || threshold.multiplier == 0)
            throw Error{"backoff needs 'track by_flow' and a multiplier"};
    } else {
        threshold.period = Seconds{parse_number(arguments.required("seconds"), UINT32_MAX)};
    }
    if (type == ThresholdType::rate_filter) {
        using enum Action;
        threshold.new_action =
            one_of<Action>(arguments.required("new_action"),
                           {{"alert", alert}, {"drop", drop}, {"pass", pass}, {"reject", reject}});
        threshold.timeout = Seconds{parse_number(arguments.required("timeout"), UINT32_MAX)};
    }
    arguments.finish();
    return threshold;
}

Threshold typed_threshold(Arguments& arguments) {
    using enum Threshold::Type;
    return threshold_from(
        one_of<ThresholdType>(
            arguments.required("type"),
            {{"limit", limit}, {"threshold", threshold}, {"both", both}, {"backoff", backoff}}),
        arguments);
}

void add_own_threshold(RuleBuilder& builder, const Threshold& threshold) {
    const auto is_filter = [](const Threshold& each) {
        return each.type == ThresholdType::detection_filter;
    };
    const std::vector<Threshold>& earlier = builder.rule.thresholds;
    if (!earlier.empty() && (is_filter(threshold) || is_filter(earlier.front())))
        throw Error{"detection_filter cannot go with threshold, or with another"};
    builder.rule.thresholds.push_back(threshold);
}

void parse_threshold(RuleBuilder& builder, std::string_view text) {
    // It has four options, and Suricata stops reading after the value of the last.
    if (const auto options = split(text, ','); options.size() >= 4) {
        const std::string_view value = trim(cut(options[3], ' ').after);
        const std::string_view number = leading_number(value, LeadingZero::decimal);
        const auto* end = number.empty() ? options[3].end() : number.end();
        const std::string_view read{text.begin(), end};
        if (after(text, read.size()) != ",") builder.ignore(after(text, read.size()));
        text = read;
    }
    Arguments arguments{text};
    add_own_threshold(builder, typed_threshold(arguments));
}

void parse_detection_filter(RuleBuilder& builder, std::string_view text) {
    Arguments arguments{text};
    add_own_threshold(builder, threshold_from(ThresholdType::detection_filter, arguments));
}

void parse_tag(RuleBuilder& builder, std::string_view text) {
    using enum Tag::Unit;
    Arguments arguments{text};
    Tag tag{one_of<Tracked>(arguments.next("the scope"),
                            {{"session", Tracked::flow}, {"host", Tracked::destination}})};
    if (!arguments.empty()) {
        tag.count = parse_number(arguments.next("the count"), UINT32_MAX);
        tag.unit =
            one_of<Tag::Unit>(arguments.next("the unit"),
                              {{"packets", packets}, {"bytes", bytes}, {"seconds", seconds}});
    }
    const bool of_source = arguments.flag("src");
    if (of_source && tag.tracked != Tracked::flow) tag.tracked = Tracked::source;
    arguments.flag("dst");
    arguments.finish();
    builder.rule.tags.push_back(tag);
}

constexpr auto threshold_keywords = std::to_array<Keyword>({
    {"threshold", Argument::required, parse_threshold,
     "Alert less often: limit, threshold, both or backoff"},
    {"detection_filter", Argument::required, parse_detection_filter,
     "Alert on every match after the first few in a period"},
    {"tag", Argument::required, parse_tag, "Log the next packets of the flow or of a host"},
});

// The list of addresses comes last, and may have commas of its own.
Suppression suppression_from(std::string_view track, std::string_view options,
                             Variables& variables) {
    const std::size_t list = std::min(options.find("ip "), options.find("ip\t"));
    if (list == std::string_view::npos) throw Error{"'ip' is missing"};
    auto suppression = one_of<Suppression>(track, {{"by_src", {nullptr, true, false}},
                                                   {"by_dst", {nullptr, false, true}},
                                                   {"by_either", {nullptr, true, true}}});
    suppression.addresses = variables.addresses(trim(options.substr(list + 3)));
    return suppression;
}

std::uint64_t sid_of(const Rule* rule) { return rule->label.sid; }

void apply_threshold_line(std::string_view line, std::span<Rule* const> by_sid,
                          Variables& variables) {
    const std::string_view command = line.substr(0, line.find_first_of(" \t"));
    const std::string_view options = line.substr(command.size());
    Arguments arguments{options};
    const std::uint64_t gid = parse_number(arguments.required("gen_id"), UINT32_MAX);
    const std::uint64_t sid = parse_number(arguments.required("sig_id"), UINT32_MAX);
    if (gid == 0 && sid != 0) throw Error{"gen_id 0 needs sig_id 0"};

    std::function<void(Rule&)> apply;
    if (command == "suppress") {
        if (const auto track = arguments.value("track")) {
            apply = [added = suppression_from(*track, options, variables)](Rule& rule) {
                rule.suppressions.push_back(added);
            };
        } else {
            arguments.finish();
            apply = [](Rule& rule) { rule.alerts = false; };
        }
    } else {
        const bool is_rate = one_of<bool>(
            command, {{"threshold", false}, {"event_filter", false}, {"rate_filter", true}});
        // One that names the rule replaces the rule's own; one for many rules gives way to it.
        apply = [=, added = is_rate ? threshold_from(ThresholdType::rate_filter, arguments)
                                    : typed_threshold(arguments)](Rule& rule) {
            if (sid == 0 && !rule.thresholds.empty()) return;
            if (!is_rate)
                std::erase_if(rule.thresholds, [](const Threshold& own) {
                    return own.type != ThresholdType::rate_filter;
                });
            rule.thresholds.push_back(added);
        };
    }
    if (sid != 0) by_sid = std::ranges::equal_range(by_sid, sid, {}, sid_of);
    for (Rule* rule : by_sid)
        if (gid == 0 || gid == rule->label.gid) apply(*rule);
}

}  // namespace

void add_threshold_keywords(Vocabulary& vocabulary) { vocabulary.add(threshold_keywords, "State"); }

std::size_t apply_threshold_file(const std::string& path,
                                 std::span<const std::unique_ptr<Rule>> rules, Variables& variables,
                                 Messages& messages) {
    std::vector<Rule*> by_sid;
    for (const auto& rule : rules) by_sid.push_back(rule.get());
    std::ranges::sort(by_sid, {}, sid_of);
    FileReader files;
    return for_each_statement(files, path, messages, [&](const Line& line) {
        apply_threshold_line(line.text, by_sid, variables);
    });
}

}  // namespace hornbill
