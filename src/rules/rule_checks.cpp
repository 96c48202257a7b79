// The checks on a whole rule, and its type.
#include <algorithm>

#include "base/text.h"
#include "rules/decrypted.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

constexpr std::size_t most_steps_in_a_buffer = 256;

std::int64_t constant(const std::optional<Operand>& operand) {
    return operand && !operand->is_variable ? operand->value : 0;
}

// The fewest bytes in which all of the contents can be found.
std::uint64_t shortest_match(const Steps& steps) {
    std::int64_t cursor = 0;
    std::int64_t longest = 0;
    for (const Step& step : steps) {
        const auto* content = std::get_if<Content>(&step);
        if (std::holds_alternative<ByteJump>(step)) cursor = 0;
        if (content == nullptr || content->negated) continue;
        const std::int64_t start = content->is_relative() ? cursor + constant(content->distance)
                                                          : constant(content->offset);
        cursor = std::max<std::int64_t>(start, 0) + std::ssize(content->pattern);
        longest = std::max(longest, cursor);
    }
    return static_cast<std::uint64_t>(longest);
}

// Suricata loads a rule whose range of sizes ends just too early, so that is no fault.
void check_room(std::string_view keyword, const NumberSet& sizes, const Steps& steps) {
    const std::uint64_t needed = shortest_match(steps);
    if (!(sizes & NumberSet{needed, UINT64_MAX}).empty()) return;
    const std::string cause =
        fmt::format("{} is too small for the contents, which need {} bytes", keyword, needed);
    if (sizes.contains(needed - 1) && sizes.contains(needed - 2)) throw RuleSkipped{cause};
    throw Error{"{}", cause};
}

void check_size_limit(const SizeLimit& limit, const Check& check) {
    if (check.view == nullptr || check.view->buffer->name != limit.buffer ||
        !check.view->transforms.empty())
        return;
    for (const Step& step : check.steps)
        if (const auto* content = std::get_if<Content>(&step);
            content != nullptr && !content->negated &&
            (limit.sizes & NumberSet{content->pattern.size(), UINT64_MAX}).empty())
            throw Error{"the rule keeps {} too short for a content of {} bytes", limit.buffer,
                        content->pattern.size()};
}

// Returns whether they read a variable from another buffer.
bool check_steps(Steps& steps) {
    if (steps.size() > most_steps_in_a_buffer)
        throw Error{"a rule can have at most {} keywords for one buffer", most_steps_in_a_buffer};
    for (const Step& step : steps) {
        if (const auto* size = std::get_if<BufferSize>(&step))
            check_room("bsize", size->size.possible_values(), steps);
        const auto* decode = std::get_if<Base64Decode>(&step);
        if (decode != nullptr && decode->steps.empty())
            throw RuleSkipped{"nothing is matched after base64_decode and base64_data"};
    }
    steps.shrink_to_fit();
    return plan_retries(steps).any();
}

void adapt_contents(Steps& steps, const StickyBuffer& row) {
    for (Step& step : steps) {
        auto* content = std::get_if<Content>(&step);
        if (content == nullptr) continue;
        if (row.fold_content != nullptr && !content->nocase)
            std::ranges::transform(content->pattern, content->pattern.begin(), row.fold_content);
        if (row.check_content != nullptr) row.check_content(content->pattern, content->nocase);
    }
}

void check_transformed_contents(const Steps& steps, void (*check)(Bytes, bool)) {
    for (const Step& step : steps)
        if (const auto* content = std::get_if<Content>(&step);
            content != nullptr && !content->negated)
            check(content->pattern, content->nocase);
}

bool is_body(const Check& check) {
    if (check.view == nullptr || check.is_of_packet()) return false;
    const StickyBuffer::Shape shape = check.view->buffer->row().shape;
    return shape == StickyBuffer::Shape::body || shape == StickyBuffer::Shape::files;
}

PerDirection<bool> directions_of(const Check& check, ProtocolSet protocols) {
    PerDirection<bool> exists;
    for (const Place& place : check.places())
        for (const Direction direction : both_directions)
            if (protocols.contains(place.protocol) && place.ready[direction] != never &&
                check.direction.value_or(direction) == direction)
                exists[direction] = true;
    return exists;
}

}  // namespace

void RuleBuilder::finish() {
    keyword = {};
    leave_selection();
    if (rule.label.sid == 0) throw Error{"the rule has no sid"};
    if (traits.stores_files && traits.bypasses) throw Error{"filestore cannot go with bypass"};
    rule.header.needs_ip = !rule.event_key;
    rule.label.priority =
        traits.explicit_priority.value_or(traits.class_priority.value_or(rule.label.priority));
    rule.shares_variables = check_steps(rule.payload) || rule.shares_variables;
    check_room("dsize", rule.payload_sizes, rule.payload);
    for (Check& check : checks_) {
        rule.shares_variables = check_steps(check.steps) || rule.shares_variables;
        for (const SizeLimit& limit : size_limits) check_size_limit(limit, check);
        if (check.absence == Check::Absence::is_required && !check.steps.empty())
            throw Error{"absent without or_else leaves nothing to match in the buffer"};
        if (check.absence == Check::Absence::passes && check.steps.empty())
            throw Error{"absent:or_else needs something to match after it"};
        if (check.view != nullptr && !check.is_of_packet() && check.view->transforms.empty())
            adapt_contents(check.steps, check.view->buffer->row());
        for (const auto each : content_checks_[&check])
            check_transformed_contents(check.steps, each);
    }
    rule.checks.assign(std::move_iterator{checks_.begin()}, std::move_iterator{checks_.end()});
    settle_directions();
    rule.type = decide_type();
    rule.reads_content = applies_inside(rule, traits.wants_protocol);
    rule.looks_back = std::ranges::any_of(rule.checks, is_body);
    const auto before = [](std::string_view a, std::string_view b) {
        return std::ranges::lexicographical_compare(a, b, {}, to_lower, to_lower);
    };
    std::ranges::stable_sort(rule.label.metadata, [&](const auto& a, const auto& b) {
        return a->first != b->first ? a->first < b->first : before(a->second, b->second);
    });
    const auto repeats = std::ranges::unique(rule.label.metadata);
    rule.label.metadata.erase(repeats.begin(), repeats.end());
    rule.label.metadata.shrink_to_fit();
}

// A rule with `=>` is tried with the response, and reads the request's buffers then too.
void RuleBuilder::settle_directions() {
    PerDirection<bool> used;
    for (Check& check : rule.checks) {
        if (check.is_of_packet()) continue;
        const PerDirection<bool> exists = directions_of(check, rule.protocols);
        if (!exists.to_server && !exists.to_client)
            throw Error{"a buffer does not exist in the direction given"};
        if (exists.to_server && exists.to_client) {
            if (traits.both_directions)
                throw Error{"with =>, a buffer of both directions needs to_server or to_client"};
            continue;
        }
        const Direction direction = exists.to_server ? Direction::to_server : Direction::to_client;
        used[direction] = true;
        check.direction = traits.both_directions ? std::optional{direction} : std::nullopt;
        if (!traits.both_directions) restrict_direction(direction);
    }
    if (!traits.both_directions) return;
    if (!used.to_server || !used.to_client)
        throw Error{"=> needs keywords of both directions; use -> for one"};
    if (!rule.directions.to_server || !rule.directions.to_client)
        throw Error{"=> cannot go with a direction in flow"};
    rule.directions.to_server = false;
    std::swap(rule.header.source, rule.header.destination);
    std::swap(rule.header.source_ports, rule.header.destination_ports);
}

RuleType RuleBuilder::decide_type() {
    if (traits.needs_packet && traits.needs_stream)
        throw Error{"the rule has keywords for packets only and for streams only"};
    if (std::ranges::any_of(rule.checks, &Check::is_of_frame)) {
        if (!rule.payload.empty() || !std::ranges::all_of(rule.checks, &Check::is_of_frame))
            throw Error{"a frame cannot go with the raw payload or with another buffer"};
        return RuleType::frame;
    }
    if (!std::ranges::all_of(rule.checks, &Check::is_of_packet)) {
        if (traits.needs_packet)
            throw Error{
                "keywords for single packets, such as dsize or flags, cannot go with a protocol's "
                "buffers"};
        return RuleType::transaction;
    }
    if (!rule.checks.empty()) return RuleType::packet;
    if (!rule.payload.empty()) {
        if (traits.needs_packet || !rule.header.ip_protocols.contains(ip_protocol::tcp))
            return RuleType::packet;
        const bool anchored = std::ranges::any_of(rule.payload, [](const Step& step) {
            const auto* content = std::get_if<Content>(&step);
            return content != nullptr && (content->depth || content->offset);
        });
        return (anchored || traits.tests_stream_size) && !traits.needs_stream
                   ? RuleType::packet_and_stream
                   : RuleType::stream;
    }
    if (traits.tests_more_than_addresses) return RuleType::packet;
    if (traits.tests_protocol) return RuleType::protocol_only;
    if (traits.tests_flow) return RuleType::packet;
    const bool names_protocol = rule.protocols != ProtocolSet::any();
    return names_protocol || traits.negates_addresses ? RuleType::whole_flow
                                                      : RuleType::addresses_only;
}

}  // namespace hornbill
