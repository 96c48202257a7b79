#include "detect/rule_index.h"

#include <functional>

namespace hornbill {
namespace {

constexpr Field source_port_field{
    [](const PacketContext& s) { return Field::Value{s.packet.ends.source_port}; }, UINT16_MAX};
constexpr Field destination_port_field{
    [](const PacketContext& s) { return Field::Value{s.packet.ends.destination_port}; },
    UINT16_MAX};

// The share of packets that might have one of the values.
double share_of(const NumberSet& values, const Field& field) {
    const auto& edges = values.edges();
    const double limit = static_cast<double>(field.highest) + 1;
    double count = 0;
    for (std::size_t i = 0; i < edges.size(); i += 2)
        count += std::min(i + 1 < edges.size() ? static_cast<double>(edges[i + 1]) : limit, limit) -
                 static_cast<double>(edges[i]);
    // The values that rules ask for are more common than the average one.
    return std::max(count / limit, 0.01);
}

// A set with a whole large network in it, such as HOME_NET, says nothing.
double share_of(const AddressSet& addresses) {
    const auto& edges = addresses.edges();
    for (std::size_t i = 0; i < edges.size(); i += 2) {
        if (i + 1 == edges.size() || edges[i].version != edges[i + 1].version) return 1;
        if (edges[i].version == 4 && edges[i + 1].low - edges[i].low >= std::uint64_t{1} << 24U)
            return 1;
    }
    return 0.001;
}

}  // namespace

template <typename T>
void IntervalIndex<T>::compile() {
    std::vector<std::pair<T, RuleId>> changes;
    for (const auto& [set, rule] : std::exchange(added_, {}))
        for (const T& edge : set->edges()) changes.emplace_back(edge, rule);
    std::ranges::sort(changes);
    std::vector<RuleId> open;
    for (auto change = changes.begin(); change != changes.end();) {
        edges_.push_back(change->first);
        for (; change != changes.end() && change->first == edges_.back(); ++change)
            if (std::erase(open, change->second) == 0) open.push_back(change->second);
        starts_.push_back(static_cast<std::uint32_t>(rules_.size()));
        rules_.insert(rules_.end(), open.begin(), open.end());
        const std::size_t last =
            change == changes.end() ? last_district : district_of(change->first);
        for (std::size_t district = district_of(edges_.back()); !open.empty() && district <= last;
             ++district)
            occupied_[district] = true;
    }
    starts_.push_back(static_cast<std::uint32_t>(rules_.size()));
}

IntervalIndex<std::uint64_t>& RuleIndex::index_of(const Field& field) {
    for (auto& [known, index] : by_field_)
        if (known == &field) return index;
    return by_field_.emplace_back(&field, IntervalIndex<std::uint64_t>{}).second;
}

bool RuleIndex::can_single_out(const Rule& rule) {
    const auto is_narrow = [](const auto& ports) {
        return ports && share_of(*ports, source_port_field) < 0.02;
    };
    return is_narrow(rule.header.source_ports) || is_narrow(rule.header.destination_ports);
}

void RuleIndex::add(const Rule& rule, RuleId id) {
    if (rule.event_key) {
        auto& by_index = by_event_.at(static_cast<std::size_t>(rule.event_key->source));
        by_index.resize(std::max(by_index.size(), rule.event_key->index + 1));
        by_index[rule.event_key->index].push_back(id);
        return;
    }
    const RuleHeader& header = rule.header;
    double best_share = 0.9;
    std::function<void()> file = [&] {
        header.ip_protocols.for_each(
            [&](std::size_t protocol) { by_ip_protocol_[protocol].push_back(id); });
    };
    const auto consider = [&](double share, std::function<void()> way) {
        if (share >= best_share) return;
        best_share = share;
        file = std::move(way);
    };
    const auto consider_field = [&](const Field& field, const NumberSet& values) {
        consider(share_of(values, field), [&] { index_of(field).add(values, id); });
    };
    if (header.source)
        consider(share_of(*header.source), [&] { by_source_.add(*header.source, id); });
    if (header.destination)
        consider(share_of(*header.destination),
                 [&] { by_destination_.add(*header.destination, id); });
    if (header.destination_ports) consider_field(destination_port_field, *header.destination_ports);
    if (header.source_ports) consider_field(source_port_field, *header.source_ports);
    for (const FieldKey& key : rule.field_keys) consider_field(*key.field, key.values);
    file();
}

void RuleIndex::compile() {
    by_source_.compile();
    by_destination_.compile();
    for (auto& [field, index] : by_field_) index.compile();
}

void RuleIndex::find(const PacketContext& context, Candidates& candidates) const {
    const Packet& packet = context.packet;
    candidates.add(by_ip_protocol_[packet.ends.protocol]);
    candidates.add(by_source_.find(packet.ends.source));
    candidates.add(by_destination_.find(packet.ends.destination));
    for (const auto& [field, index] : by_field_)
        if (const Field::Value value = field->read(context); value.is_present)
            candidates.add(index.find(value.number));

    const auto add_events = [&](EventKey::Source source, const auto& raised) {
        const auto& by_index = by_event_[static_cast<std::size_t>(source)];
        if (by_index.empty()) return;
        raised.for_each([&](std::size_t index) {
            if (index < by_index.size()) candidates.add(by_index[index]);
        });
    };
    add_events(EventKey::Source::decoder, packet.events);
    add_events(EventKey::Source::stream, context.stream_events);
    add_events(EventKey::Source::recognition, context.recognition_events);
}

}  // namespace hornbill
