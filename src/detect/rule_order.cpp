#include "detect/rule_order.h"

#include <algorithm>
#include <ranges>
#include <tuple>

namespace hornbill {
namespace {

int rank_of(Rule::Use use) {
    if (use.writes) return use.reads ? 1 : 0;
    return use.reads ? 2 : 3;
}

// Lower is better: an explicit choice, then the buffer's rank, then the longest content.
std::optional<std::tuple<bool, int, std::ptrdiff_t>> claim_to_lead(const Check& check,
                                                                   const Rule& rule) {
    const bool read_with_response = check.direction && !rule.directions[*check.direction];
    if (check.is_of_packet() || check.absence != Check::Absence::fails || read_with_response)
        return std::nullopt;
    bool explicit_choice = false;
    std::ptrdiff_t longest = 0;
    for (const Step& step : check.steps) {
        const auto* content = std::get_if<Content>(&step);
        if (content == nullptr || content->negated) continue;
        explicit_choice = explicit_choice || content->fast_pattern;
        longest = std::max(longest, std::ssize(content->pattern));
    }
    if (longest == 0) return std::nullopt;
    constexpr int payload_rank = 3;
    return std::tuple{
        !explicit_choice,
        check.is_of_payload() ? payload_rank : check.view->buffer->row().prefilter_rank, -longest};
}

// Whether its answer is final once it can be read, and quick to get.
bool is_quick_and_final(const Check& check) {
    if (check.view == nullptr || check.is_of_packet() ||
        check.view->buffer->row().shape != StickyBuffer::Shape::single)
        return false;
    return std::ranges::none_of(check.steps, [](const Step& step) {
        return std::holds_alternative<Pcre>(step) || std::holds_alternative<DatasetLookup>(step);
    });
}

bool writes_dataset(const Check& check) {
    return std::ranges::any_of(check.steps, [](const Step& step) {
        const auto* lookup = std::get_if<DatasetLookup>(&step);
        return lookup != nullptr && lookup->command >= DatasetLookup::Command::set;
    });
}

}  // namespace

void sort_rules(std::vector<std::unique_ptr<Rule>>& rules, std::vector<Action> actions) {
    using enum Action;
    actions.insert(actions.end(), {pass, drop, reject, alert, config});
    const auto key_of = [&](const Rule& rule) {
        const Rule::Uses& uses = rule.uses;
        return std::tuple{std::ranges::find(actions, rule.action),
                          rank_of(uses.flow_bits),
                          rank_of(uses.flow_integers),
                          rank_of(uses.flow_texts),
                          rank_of(uses.host_bits),
                          rank_of(uses.pair_bits),
                          rule.label.priority,
                          rule.label.sid};
    };
    // With the keys beside them, sorting need not fetch each rule many times.
    using Keyed = std::pair<std::invoke_result_t<decltype(key_of), Rule>, std::unique_ptr<Rule>>;
    std::vector<Keyed> keyed;
    keyed.reserve(rules.size());
    for (std::unique_ptr<Rule>& rule : rules) keyed.emplace_back(key_of(*rule), std::move(rule));
    std::ranges::stable_sort(keyed, {}, &Keyed::first);
    std::ranges::move(keyed | std::views::values, rules.begin());
}

bool defines_variable(const Check& check) {
    return std::ranges::any_of(
        check.steps, [](const Step& step) { return std::holds_alternative<ByteMath>(step); });
}

Progress earliest_progress(const Check& check) {
    Progress earliest = check.places().empty() ? 0 : never;
    for (const Place& place : check.places())
        earliest = std::min({earliest, place.ready.to_server, place.ready.to_client});
    return earliest;
}

std::optional<std::size_t> order_checks(Rule& rule) {
    std::vector<Check>& checks = rule.checks;
    if (!rule.payload.empty())
        checks.push_back({.view = nullptr,
                          .steps = std::exchange(rule.payload, {}),
                          .tests = {},
                          .direction = {}});

    const Check* lead = nullptr;
    for (const Check& check : checks)
        if (const auto claim = claim_to_lead(check, rule);
            claim && (lead == nullptr || claim < claim_to_lead(*lead, rule)))
            lead = &check;

    // Nothing is tried before the lead can be read. Quick checks that can be read by then go first.
    const Progress start = lead != nullptr ? earliest_progress(*lead) : 0;
    std::vector<const Check*> order;
    for (const Check& check : checks) order.push_back(&check);
    std::ranges::stable_sort(order, {}, [&](const Check* check) {
        const bool is_lead = check == lead;
        const Progress progress =
            check->is_of_payload() && !is_lead ? never : std::max(start, earliest_progress(*check));
        return std::tuple{progress, !defines_variable(*check), !is_quick_and_final(*check),
                          !is_lead, writes_dataset(*check)};
    });
    std::vector<Check> sorted;
    sorted.reserve(order.size());
    for (const Check* check : order)
        sorted.push_back(std::move(checks[static_cast<std::size_t>(check - checks.data())]));
    const auto lead_index =
        static_cast<std::size_t>(std::ranges::find(order, lead) - order.begin());
    checks = std::move(sorted);
    return lead != nullptr ? std::optional{lead_index} : std::nullopt;
}

}  // namespace hornbill
