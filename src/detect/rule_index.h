#pragma once

#include <array>
#include <bitset>
#include <vector>

#include "rules/rule.h"
#include "search/candidates.h"

namespace hornbill {

// Finds the rules whose set holds a value.
template <typename T>
class IntervalIndex {
public:
    void add(const IntervalSet<T>& set, RuleId rule) { added_.emplace_back(&set, rule); }
    void compile();

    std::span<const RuleId> find(const T& value) const {
        if (!occupied_[district_of(value)]) return {};
        const auto after =
            static_cast<std::size_t>(std::ranges::upper_bound(edges_, value) - edges_.begin());
        if (after == 0) return {};
        return std::span{rules_}.subspan(starts_[after - 1], starts_[after] - starts_[after - 1]);
    }

private:
    // Most values are in no set, which a bit tells sooner than a search. Districts are in the order
    // of their values.
    static constexpr std::size_t last_district = UINT16_MAX;
    static std::size_t district_of(std::uint64_t number) { return std::min(number, last_district); }
    static std::size_t district_of(const Address& address) {
        return address.version == 6 ? last_district : district_of(address.low >> 16U);
    }

    std::bitset<last_district + 1> occupied_;
    std::vector<std::pair<const IntervalSet<T>*, RuleId>> added_;
    std::vector<T> edges_;
    std::vector<std::uint32_t> starts_;  // for the values from each edge to the next, into `rules_`
    std::vector<RuleId> rules_;
};

// Packet rules without a literal, each filed under the most selective thing that it tests.
class RuleIndex {
public:
    // Whether it would be found for few packets.
    static bool can_single_out(const Rule& rule);

    // The rule must stay where it is.
    void add(const Rule& rule, RuleId id);
    void compile();

    void find(const PacketContext& context, Candidates& candidates) const;

private:
    IntervalIndex<std::uint64_t>& index_of(const Field& field);

    IntervalIndex<Address> by_source_, by_destination_;
    std::vector<std::pair<const Field*, IntervalIndex<std::uint64_t>>> by_field_;
    std::array<std::vector<std::vector<RuleId>>, 3> by_event_;  // by EventKey's source and index
    std::array<std::vector<RuleId>, 256> by_ip_protocol_;
};

}  // namespace hornbill
