#pragma once

#include <array>
#include <memory>
#include <vector>

#include "detect/interval_index.h"
#include "rules/rule.h"
#include "search/candidates.h"

namespace hornbill {

// Finds rules by an event, an address, a port or another field of the packet. Each is filed under
// the field that best tells it from the others. Where many still have the same values there, they
// get an index of their own, of the remaining fields.
class RuleIndex {
public:
    // Whether it would be found for few packets.
    static bool can_single_out(const Rule& rule);

    // The rule must stay where it is.
    void add(const Rule& rule, RuleId id) { added_.push_back({&rule, id}); }
    void compile();

    void find(const PacketContext& context, Candidates& candidates) const;

    // A measure of its size.
    std::size_t entries() const;

private:
    struct Member {
        const Rule* rule;
        RuleId id;
    };
    // Rules with the same values: a few in a list, or many in an index.
    struct Group {
        void find(const PacketContext& context, Candidates& candidates) const {
            index ? index->find(context, candidates) : candidates.add(rules);
        }
        std::size_t entries() const { return index ? index->entries() : rules.size(); }

        std::vector<RuleId> rules;
        std::unique_ptr<RuleIndex> index;
    };
    template <typename Key, typename T>
    struct Branch {
        const Key* field;
        IntervalIndex<T> sets;
        std::vector<Group> groups;  // one for each set
    };
    struct AddressField;
    class Builder;

    std::vector<Member> added_;
    std::vector<Branch<AddressField, Address>> by_address_;
    std::vector<Branch<Field, std::uint64_t>> by_number_;
    std::array<std::vector<Group>, 3> by_event_;  // by EventKey's source and index
    std::vector<RuleId> unfiled_;
    bool has_events_ = false;
};

}  // namespace hornbill
