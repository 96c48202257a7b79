#include "commands/explain/limits.h"

#include <fmt/format.h>

#include <algorithm>

namespace hornbill::explain {
namespace {

bool adds_to_a_set(const Check& check) {
    return std::ranges::any_of(check.steps, [](const Step& step) {
        const auto* lookup = std::get_if<DatasetLookup>(&step);
        return lookup != nullptr && lookup->command == DatasetLookup::Command::set;
    });
}

}  // namespace

Limits limits_of_flow(const Rule& rule, const PacketContext& context) {
    Limits limits;
    // Single packets are inspected whatever becomes of their stream.
    if (context.tcp != nullptr && rule.type >= RuleType::stream) {
        const auto in_a_stream = [&](bool TcpStream::* mark) {
            return std::ranges::any_of(both_directions, [&](Direction direction) {
                const auto reads = [&](const Check& check) { return check.direction == direction; };
                return context.tcp->stream(direction).*mark &&
                       (rule.directions[direction] || std::ranges::any_of(rule.checks, reads));
            });
        };
        if (in_a_stream(&TcpStream::reached_depth))
            limits.push_back(row_of("tcp.stream_depth_reached"));
        if (in_a_stream(&TcpStream::has_gap)) limits.push_back(row_of("tcp.reassembly_gap"));
    }
    if (const Conversation* conversation = context.conversation;
        conversation != nullptr && rule.type >= RuleType::frame) {
        const auto hit = conversation->limits_hit.rows();
        limits.insert(limits.end(), hit.begin(), hit.end());
        if (conversation->failure != nullptr) limits.push_back(conversation->failure);
    }
    return limits;
}

Limits limits_of_matching(const Rule& rule, const Stats& stats) {
    Limits limits;
    for (const Counter limit : {Counter{"unseen.pcre_limit"}, Counter{"unseen.recursion_limit"},
                                Counter{"unseen.script_limit"}})
        if (stats.named(fmt::format("{}_by_sid.{}", limit.name(), rule.label.sid)) > 0)
            limits.push_back(row_of(limit));
    if (stats["unseen.state_memcap"] > 0 && !(rule.thresholds.empty() && rule.host_bits.empty()))
        limits.push_back(row_of("unseen.state_memcap"));
    if (stats["unseen.dataset_memcap"] > 0 && std::ranges::any_of(rule.checks, adds_to_a_set))
        limits.push_back(row_of("unseen.dataset_memcap"));
    return limits;
}

Limits limits_of_decryption(const Rule& rule, const Stats& stats) {
    Limits limits;
    for (const CounterRow& row : counter_table)
        if (rule.reads_content && row.name.starts_with("unseen.decryption.") &&
            stats.named(row.name) > 0)
            limits.push_back(&row);
    return limits;
}

std::string_view name_of_limit(const CounterRow& limit) {
    return limit.kind == CounterRow::Kind::configured ? limit.cure : limit.name;
}

std::string describe_limit(const CounterRow& limit) {
    if (limit.kind == CounterRow::Kind::configured)
        return fmt::format("{}: {} were inspected only that far; raise it, or 0 is no limit",
                           limit.cure, limit.help);
    return fmt::format("{}: {}; {}", limit.name, limit.help, limit.cure);
}

}  // namespace hornbill::explain
