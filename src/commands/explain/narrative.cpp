#include "commands/explain/narrative.h"

#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "commands/explain/checklist.h"
#include "rules/rule_builder.h"
#include "rules/rule_script.h"

namespace hornbill::explain {
namespace {

std::string title_of(const Rule& rule) {
    if (rule.label.message.empty()) return fmt::format("rule {}", rule.label.sid);
    return fmt::format("rule {} \"{}\"", rule.label.sid, printable(rule.label.message));
}

std::string threshold_text(const Threshold& threshold) {
    constexpr std::array types{"type limit",   "type threshold",   "type both",
                               "type backoff", "detection_filter", "rate_filter"};
    constexpr std::array tracks{"by_src", "by_dst", "by_both", "by_rule", "by_flow"};
    return fmt::format("{}, track {}, count {}, {}",
                       types.at(static_cast<std::size_t>(threshold.type)),
                       tracks.at(static_cast<std::size_t>(threshold.tracked)), threshold.count,
                       threshold.type == Threshold::Type::backoff
                           ? fmt::format("multiplier {}", threshold.multiplier)
                           : fmt::format("seconds {}", threshold.period.count()));
}

class Narrator {
public:
    explicit Narrator(const Case& facts)
        : facts_{facts},
          record_{facts.record},
          conditions_{facts.outline.conditions},
          protocols_{facts.settings.protocols},
          told_{.rule = facts.catalogue.wanted(),
                .verdict = Explanation::Verdict::no_match,
                .headline = "No match",
                .packets = facts.stats["decoder.pkts"],
                .flows = facts.stats["flow.total"]} {}

    Explanation tell() && {
        told_.sequel = fmt::format(" in {} and {}.", amount(told_.packets, "packet", "packets"),
                                   amount(told_.flows, "flow", "flows"));
        if (record_.matches.empty()) {
            tell_of_misses();
        } else {
            tell_of_matches();
        }
        return std::move(told_);
    }

private:
    template <typename... Arguments>
    void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        told_.notes.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
    }

    Exhibit& show(Exhibit::Kind kind, const Attempt& attempt) {
        return told_.exhibits.emplace_back(exhibit_of(kind, attempt, facts_.outline, protocols_));
    }

    std::string cause_of(Fate fate, const Record::Matches& matches) const {
        std::vector<std::string> thresholds;
        std::ranges::transform(facts_.rule.thresholds, std::back_inserter(thresholds),
                               threshold_text);
        switch (fate) {
            case Fate::no_alert:
                return facts_.rule.action == Action::pass ? "it is a pass rule"
                                                          : "the rule is written not to alert";
            case Fate::suppressed: return "a suppress line of the threshold-file silenced it";
            case Fate::threshold:
                return fmt::format("a threshold held it back ({})", fmt::join(thresholds, "; "));
            case Fate::passed:
                return fmt::format("{} passed the packet first", title_of(*matches.passing));
            default: return "the packet had packet-alert-max alerts already";
        }
    }

    void tell_of_matches() {
        for (const auto& [fate, matches] : record_.matches) {
            told_.matches += matches.count;
            if (fate == Fate::alert) told_.alerts = matches.count;
        }
        told_.verdict =
            told_.alerts > 0 ? Explanation::Verdict::alert : Explanation::Verdict::match;
        told_.headline = fmt::format("{} and {}", amount(told_.matches, "match", "matches"),
                                     amount(told_.alerts, "alert", "alerts"));
        for (const auto& [fate, matches] : record_.matches)
            if (fate != Fate::alert)
                say("No alert for {}: {}.", amount(matches.count, "match", "matches"),
                    cause_of(fate, matches));
        tell_of_cutoffs();
        tell_of_limits();
        for (const auto& [fate, matches] : record_.matches)
            for (const Attempt& attempt : matches.earliest)
                show(fate == Fate::alert ? Exhibit::Kind::alert : Exhibit::Kind::match, attempt);
    }

    void tell_of_misses() {
        tell_of_cutoffs();
        tell_of_limits();
        if (!record_.protocol_occurred) {
            const std::string others = names_of(record_.protocols, protocols_);
            say("Its {} never occurred{}.{}", printable(conditions_.front().text),
                record_.cutoffs.empty() ? "" : " in what was inspected",
                others.empty() ? "" : fmt::format(" The capture has {}.", others));
        }
        if (record_.closest.empty()) return;
        const Attempt& best = record_.closest.front().second;
        for (std::size_t index = 0; index < conditions_.size(); ++index)
            if (best.statuses[index] == Attempt::Status::failed) tell_of_bits(conditions_[index]);
        if (record_.protocol_occurred) tell_of_obstacles();
        for (const auto& [rank, attempt] : record_.closest) {
            // A flow of another protocol is of interest only if it has what the rule looks for.
            if (attempt.obstacle() == 0 && !facts_.outline.narrows_protocol &&
                (!rank.found_all_content || !attempt.was_tried || attempt.sightings.empty()))
                continue;
            std::vector<std::string>& notes = show(Exhibit::Kind::miss, attempt).notes;
            if (std::ranges::count(attempt.statuses, Attempt::Status::failed) == 0)
                notes.emplace_back(why_not_tried(attempt));
            if (const auto hit = record_.limits_by_flow.find(attempt.scene.flow);
                hit != record_.limits_by_flow.end())
                for (const CounterRow* limit : hit->second)
                    notes.push_back(fmt::format("Not all of this flow was inspected: see {} above.",
                                                name_of_limit(*limit)));
        }
    }

    static std::string_view why_not_tried(const Attempt& attempt) {
        if (attempt.obstacle() == attempt.statuses.size())
            return "All of this held here, but not at a moment when the engine tries this rule.";
        return attempt.scene.payload_hidden
                   ? "The flow's payload is encrypted, and was not inspected. With TLS, --tls-keys "
                     "gives its secrets."
                   : "The flow had nothing that the rest could be tried on.";
    }

    void tell_of_cutoffs() {
        for (const auto& [id, cutoff] : record_.cutoffs) {
            const Rule& rule = *facts_.ruleset[id].rule;
            say("The {} {} ended the inspection of {} that the header fits, first at {}.",
                rule.action == Action::pass ? "pass" : "blocking", title_of(rule),
                amount(cutoff.count, "flow", "flows"), describe(cutoff.earliest, protocols_));
        }
    }

    void tell_of_limits() {
        for (const auto& [limit, cutoff] : record_.limits)
            say("A limit cut short {} that the header fits, first at {}:\n  {}.",
                amount(cutoff.count, "flow", "flows"), describe(cutoff.earliest, protocols_),
                describe_limit(*limit));
        for (const CounterRow* limit : limits_of_matching(facts_.rule, facts_.stats))
            say("A limit cut its matching short:\n  {}.", describe_limit(*limit));
        for (const CounterRow* limit : limits_of_decryption(facts_.rule, facts_.stats))
            say("It may have matched in {} that stayed encrypted:\n  {}.",
                amount(facts_.stats.named(limit->name), "flow", "flows"), describe_limit(*limit));
        tell_of_scripts();
    }

    void tell_of_scripts() {
        if (!facts_.rule.scripts) return;
        for (const auto& script : facts_.rule.scripts->all)
            for (const auto& [kind, reason] : script->failures().reasons())
                say("Its script has failed:\n  {}", printable(reason));
    }

    void tell_of_obstacles() {
        std::map<std::size_t, std::uint64_t> counts;
        for (const auto& [flow, standing] : record_.flows)
            if (flow != 0) ++counts[standing.obstacle];
        told_.stops_are_of_all_flows = record_.flows.size() < Record::most_flows;
        for (const auto& [obstacle, count] : counts)
            told_.stops.push_back(
                {obstacle < conditions_.size() ? conditions_[obstacle].text : "at no condition",
                 count});
    }

    void tell_of_bits(const Condition& condition) {
        for (const std::string_view option : split(condition.text, ';')) {
            const auto [written, argument, has_argument] = cut(option, ':');
            const std::string keyword = lowercase(trim(written));
            const std::vector<std::string_view> words = split(argument, ',');
            if (!keyword.ends_with("bits") || words.size() < 2) continue;
            for (const std::string_view bit : split(words[1], '|'))
                tell_of_bit(keyword, bit, words[0] == "isset");
        }
    }

    void tell_of_bit(std::string_view keyword, std::string_view bit, bool is_awaited) {
        constexpr std::size_t most_setters = 10;
        constexpr std::array states{"", ", which is not loaded", ", which is commented out"};
        const std::vector<const Listing*> setters = facts_.catalogue.setters_of(keyword, bit);
        const bool can_be_set =
            !setters.empty() && setters.front()->state == Listing::State::loaded;
        std::string_view ending = can_be_set ? "which is set by:" : "which no rule sets.";
        if (!can_be_set && !setters.empty()) ending = "which no loaded rule sets. These would:";
        say("It {} the {} {}, {}", is_awaited ? "waits for" : "is held off by",
            keyword == "flowbits" ? "flowbit" : "bit", printable(bit), ending);
        for (const Listing* setter :
             std::span{setters}.first(std::min(setters.size(), most_setters)))
            told_.notes.back() += fmt::format("\n  rule {} at {}{}", setter->sid, setter->place(),
                                              states.at(static_cast<std::size_t>(setter->state)));
        if (setters.size() > most_setters)
            told_.notes.back() += fmt::format("\n  and {} more", setters.size() - most_setters);
    }

    const Case& facts_;
    const Record& record_;
    const std::vector<Condition>& conditions_;
    const ProtocolList& protocols_;
    Explanation told_;
};

}  // namespace

Explanation tell(const Case& facts) { return Narrator{facts}.tell(); }

Explanation tell_why_not_loaded(const Listing& listing, RuleContext& context) {
    const auto told = [&](std::string headline, std::string sequel) {
        return Explanation{listing, Explanation::Verdict::not_loaded, std::move(headline),
                           std::move(sequel)};
    };
    if (listing.state == Listing::State::commented_out)
        return told("It is commented out", ", so it is not loaded.");
    try {
        parse_rule(listing.text, context, listing.directory());
    } catch (const RuleSkipped& reason) {
        return told("It was skipped", ": " + printable(reason.what()));
    } catch (const LocatedError& fault) {
        const auto [line, caret] = point_at(listing.text, fault);
        return told("It failed to load",
                    fmt::format(": {}\n  {}\n  {}", printable(fault.what()), line, caret));
    }
    return told("It failed to load", "; the errors above say why.");
}

}  // namespace hornbill::explain
