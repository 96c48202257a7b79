// How often a rule alerts, from its own keywords or from threshold.config, and tags.
#include "rules/thresholds.h"

#include <algorithm>
#include <map>
#include <set>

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

// The addresses of `suppress` lines. Short lists become one set; long ones stay shared.
class SuppressedAddresses {
public:
    using Shared = std::shared_ptr<const SharedSet<Address>>;

    void add(const Shared& set) {
        constexpr std::size_t most_copied = 16;
        if (set->has_base() || set->own().edges().size() > most_copied) {
            long_.insert(set);
        } else {
            short_.push_back(set->own());
        }
    }

    std::vector<Shared> sets() const {
        std::vector<Shared> all(long_.begin(), long_.end());
        if (!short_.empty())
            all.push_back(std::make_shared<const SharedSet<Address>>(AddressSet::union_of(short_)));
        return all;
    }

private:
    std::set<Shared> long_;
    std::vector<AddressSet> short_;
};

// A line costs the same however many rules it is for.
class ThresholdFile {
public:
    ThresholdFile(std::span<const std::unique_ptr<Rule>> rules, Variables& variables)
        : variables_{variables} {
        for (const auto& rule : rules) rules_.push_back(rule.get());
        std::ranges::sort(rules_, {}, id_of);
    }

    void read(std::string_view line) {
        const std::string_view command = line.substr(0, line.find_first_of(" \t"));
        const std::string_view options = line.substr(command.size());
        Arguments arguments{options};
        const std::uint64_t gid = parse_number(arguments.required("gen_id"), UINT32_MAX);
        const std::uint64_t sid = parse_number(arguments.required("sig_id"), UINT32_MAX);
        if (gid == 0 && sid != 0) throw Error{"gen_id 0 needs sig_id 0"};
        const Scope scope{gid, sid};

        if (command != "suppress") {
            const bool is_rate = one_of<bool>(
                command, {{"threshold", false}, {"event_filter", false}, {"rate_filter", true}});
            add_threshold(scope, is_rate ? threshold_from(ThresholdType::rate_filter, arguments)
                                         : typed_threshold(arguments));
        } else if (const auto track = arguments.value("track")) {
            suppress(scope, *track, options);
        } else {
            arguments.finish();
            if (!silenced_.insert(scope).second) return;
            for (Rule* rule : rules_in(scope)) rule->alerts = false;
        }
    }

    // Wider scopes come first, so each finds the one that is next wider on its rules.
    void finish() const {
        for (const auto& [scope, ends] : suppressed_) {
            const std::span<Rule* const> rules = rules_in(scope);
            if (rules.empty()) continue;
            const auto suppression = std::make_shared<const Suppression>(
                Suppression{ends.sources.sets(), ends.destinations.sets(), rules[0]->suppression});
            for (Rule* rule : rules) rule->suppression = suppression;
        }
    }

private:
    using Scope = std::pair<std::uint64_t, std::uint64_t>;  // a gid and a sid; 0 stands for all
    template <typename T>
    struct Ends {
        T sources, destinations;
    };

    static Scope id_of(const Rule* rule) { return {rule->label.gid, rule->label.sid}; }

    std::span<Rule* const> rules_in(Scope scope) const {
        if (scope.first == 0) return rules_;
        if (scope.second != 0) return std::ranges::equal_range(rules_, scope, {}, id_of);
        return std::ranges::equal_range(rules_, scope.first, {},
                                        [](const Rule* rule) { return id_of(rule).first; });
    }

    // One that names the rule replaces the rule's own; one for many rules gives way to any other.
    void add_threshold(Scope scope, const Threshold& added) {
        const bool is_for_many = scope.second == 0;
        if (is_for_many && !limited_.insert(scope).second) return;
        for (Rule* rule : rules_in(scope)) {
            if (is_for_many && !rule->thresholds.empty()) continue;
            if (added.type != ThresholdType::rate_filter)
                std::erase_if(rule->thresholds, [](const Threshold& own) {
                    return own.type != ThresholdType::rate_filter;
                });
            rule->thresholds.push_back(added);
        }
    }

    // The list of addresses comes last, and may have commas of its own.
    void suppress(Scope scope, std::string_view track, std::string_view options) {
        const std::size_t list = std::min(options.find("ip "), options.find("ip\t"));
        if (list == std::string_view::npos) throw Error{"'ip' is missing"};
        const auto tracked = one_of<Ends<bool>>(
            track,
            {{"by_src", {true, false}}, {"by_dst", {false, true}}, {"by_either", {true, true}}});
        const auto addresses = variables_.addresses(trim(options.substr(list + 3)));
        if (tracked.sources) suppressed_[scope].sources.add(addresses);
        if (tracked.destinations) suppressed_[scope].destinations.add(addresses);
    }

    Variables& variables_;
    std::vector<Rule*> rules_;  // by gid and sid
    std::set<Scope> silenced_, limited_;
    std::map<Scope, Ends<SuppressedAddresses>> suppressed_;
};

}  // namespace

void add_threshold_keywords(Vocabulary& vocabulary) { vocabulary.add(threshold_keywords, "State"); }

std::size_t apply_threshold_file(const std::string& path,
                                 std::span<const std::unique_ptr<Rule>> rules, Variables& variables,
                                 Messages& messages) {
    ThresholdFile file{rules, variables};
    FileReader files;
    const std::size_t faults =
        for_each_statement(files, path, messages, [&](const Line& line) { file.read(line.text); });
    file.finish();
    return faults;
}

}  // namespace hornbill
