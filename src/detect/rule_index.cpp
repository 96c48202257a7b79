#include "detect/rule_index.h"

#include <algorithm>
#include <list>
#include <map>

namespace hornbill {

struct RuleIndex::AddressField {
    Address Endpoints::* end;
    std::shared_ptr<const SharedSet<Address>> RuleHeader::* set;
};

namespace {

constexpr std::size_t few_rules = 8;  // are tried sooner than told apart

constexpr Field source_port_field{
    [](const PacketContext& s) { return Field::Value{s.packet.ends.source_port}; }, UINT16_MAX};
constexpr Field destination_port_field{
    [](const PacketContext& s) { return Field::Value{s.packet.ends.destination_port}; },
    UINT16_MAX};
constexpr Field ip_protocol_field{
    [](const PacketContext& s) { return Field::Value{s.packet.ends.protocol}; }, UINT8_MAX};

// A guess at the share of packets that have one of the values.
double share_of(const NumberSet& values, const Field& field) {
    if (&field == &ip_protocol_field &&
        (values.contains(ip_protocol::tcp) || values.contains(ip_protocol::udp)))
        return values.contains(ip_protocol::icmp) ? 1 : 0.8;
    const double limit = static_cast<double>(field.highest) + 1;
    double count = 0;
    values.for_each_interval([&](std::uint64_t start, const std::uint64_t* end) {
        count += (end != nullptr ? std::min(static_cast<double>(*end), limit) : limit) -
                 static_cast<double>(start);
    });
    // The values that rules ask for are more common than the average one.
    return std::max(count / limit, 0.01);
}

// Any network may be the site's own, and a large one is likely to be, or to be all the others.
double share_of(const AddressSet& addresses, const auto& /*field*/) {
    double share = 0.001;
    addresses.for_each_interval([&](const Address& start, const Address* end) {
        const bool is_open = end == nullptr || start.version != end->version;
        const std::uint64_t size = is_open ? 0 : end->low - start.low;
        if (is_open || (start.version == 4 && size >= std::uint64_t{1} << 24U)) share = 1;
        if (size != 1) share = std::max(share, 0.1);
    });
    return share;
}

// Counts the intervals that overlap one.
template <typename T>
class OverlapCounter {
public:
    void add(const IntervalSet<T>& set, std::size_t times) {
        set.for_each_interval([&](const T& start, const T* end) {
            starts_.emplace_back(start, times);
            if (end != nullptr) ends_.emplace_back(*end, times);
        });
    }
    void compile() {
        for (Edges* edges : {&starts_, &ends_}) {
            std::ranges::sort(*edges);
            for (std::size_t sum = 0; Edge & edge : *edges) edge.second = sum += edge.second;
        }
    }

    std::size_t most_at_an_interval_of(const IntervalSet<T>& set) const {
        std::size_t most = 0;
        set.for_each_interval([&](const T& start, const T* end) {
            const auto begun = end != nullptr
                                   ? std::ranges::lower_bound(starts_, *end, {}, &Edge::first)
                                   : starts_.end();
            const auto ended = std::ranges::upper_bound(ends_, start, {}, &Edge::first);
            most = std::max(most, std::prev(begun)->second -
                                      (ended != ends_.begin() ? std::prev(ended)->second : 0));
        });
        return most;
    }

private:
    using Edge = std::pair<T, std::size_t>;  // with the count up to it
    using Edges = std::vector<Edge>;

    Edges starts_, ends_;
};

}  // namespace

class RuleIndex::Builder {
public:
    using Members = std::vector<Member>;

    // The `spent` fields have led to this index, and tell no more.
    explicit Builder(std::vector<const void*> spent = {}) : spent_{std::move(spent)} {}

    void build_with_events(RuleIndex& index, const Members& members) {
        std::map<std::pair<EventKey::Source, std::size_t>, Members> by_event;
        Members others;
        for (const Member& member : members) {
            const std::optional<EventKey>& key = member.rule->event_key;
            const bool is_of_packet = key && key->source != EventKey::Source::transaction;
            (is_of_packet ? by_event[{key->source, key->index}] : others).push_back(member);
        }
        for (const auto& [key, of_event] : by_event) {
            std::vector<Group>& groups = index.by_event_.at(static_cast<std::size_t>(key.first));
            groups.resize(key.second + 1);
            groups.back() = group_of(of_event, nullptr);
        }
        index.has_events_ = !by_event.empty();
        build(index, others);
    }

private:
    // What the members of an index ask of one field.
    template <typename T>
    struct FieldSurvey {
        struct ByValue {
            bool operator()(const IntervalSet<T>* a, const IntervalSet<T>* b) const {
                return a != b && a->edges() < b->edges();
            }
        };

        std::map<const IntervalSet<T>*, std::vector<std::size_t>, ByValue> members_by_set;
    };

    // Fields keep the order in which they came, so that ties end alike on every run.
    template <typename Key, typename T>
    using Surveys = std::vector<std::pair<const Key*, FieldSurvey<T>>>;

    struct Choice {
        const void* field = nullptr;
        double cost = 0;
    };

    static constexpr std::array<AddressField, 2> address_fields{
        {{&Endpoints::source, &RuleHeader::source},
         {&Endpoints::destination, &RuleHeader::destination}}};

    void build(RuleIndex& index, const Members& members) {
        for (std::size_t member = 0; member < members.size(); ++member)
            survey(*members[member].rule, member);
        choices_.resize(members.size());
        for (const auto& [field, survey] : addresses_) consider(*field, survey);
        for (const auto& [field, survey] : numbers_) consider(*field, survey);
        file(addresses_, members, index.by_address_);
        file(numbers_, members, index.by_number_);
        for (std::size_t member = 0; member < members.size(); ++member)
            if (choices_[member].field == nullptr) index.unfiled_.push_back(members[member].id);
    }

    void survey(const Rule& rule, std::size_t member) {
        const auto note = [&](auto& surveys, const auto& field, const auto& set) {
            if (set.empty() || std::ranges::find(spent_, &field) != spent_.end()) return;
            auto known = std::ranges::find(surveys, &field, [](auto& each) { return each.first; });
            if (known == surveys.end()) known = surveys.insert(known, {&field, {}});
            known->second.members_by_set[&set].push_back(member);
        };
        const auto note_parts = [&](auto& surveys, const auto& field, const auto& shared) {
            if (shared) shared->for_each_part([&](const auto& set) { note(surveys, field, set); });
        };
        const RuleHeader& header = rule.header;
        // Otherwise a packet without addresses passes any.
        if (header.needs_ip)
            for (const AddressField& field : address_fields)
                note_parts(addresses_, field, header.*field.set);
        note_parts(numbers_, destination_port_field, header.destination_ports);
        note_parts(numbers_, source_port_field, header.source_ports);
        for (const FieldKey& key : rule.field_keys) note(numbers_, *key.field, key.values);
        note(numbers_, ip_protocol_field, set_of(header.ip_protocols));
    }

    const NumberSet& set_of(const IndexSet<256>& protocols) {
        for (const auto& [known, set] : protocol_sets_)
            if (known == protocols) return set;
        std::vector<NumberSet> each;
        protocols.for_each([&](std::size_t protocol) { each.emplace_back(protocol, protocol); });
        return protocol_sets_.emplace_back(protocols, NumberSet::union_of(each)).second;
    }

    // A set is a poor key if many packets are in it, or many of the rules. The latter also tells
    // what its size cannot: values that most rules ask for are the site's own.
    template <typename Key, typename T>
    void consider(const Key& field, const FieldSurvey<T>& survey) {
        constexpr double useless = 1e9;
        OverlapCounter<T> overlaps;
        for (const auto& [set, members] : survey.members_by_set) overlaps.add(*set, members.size());
        overlaps.compile();
        std::vector<double> costs(choices_.size());
        for (const auto& [set, members] : survey.members_by_set) {
            const double share = share_of(*set, field);
            const double rivals = static_cast<double>(overlaps.most_at_an_interval_of(*set)) /
                                  static_cast<double>(choices_.size());
            const double cost =
                share > 0.9 && members.size() <= few_rules ? useless : share + rivals;
            for (const std::size_t member : members) costs[member] = std::max(costs[member], cost);
        }
        for (std::size_t member = 0; member < costs.size(); ++member)
            if (Choice& choice = choices_[member];
                costs[member] > 0 &&
                costs[member] < (choice.field != nullptr ? choice.cost : useless))
                choice = {&field, costs[member]};
    }

    template <typename Key, typename T>
    void file(const Surveys<Key, T>& surveys, const Members& members,
              std::vector<Branch<Key, T>>& branches) const {
        for (const auto& [field, survey] : surveys) {
            std::vector<const IntervalSet<T>*> sets;
            std::vector<Group> groups;
            for (const auto& [set, asking] : survey.members_by_set) {
                Members filed;
                for (const std::size_t member : asking)
                    if (choices_[member].field == field) filed.push_back(members[member]);
                if (filed.empty()) continue;
                sets.push_back(set);
                groups.push_back(group_of(filed, field));
            }
            if (!sets.empty())
                branches.push_back({field, IntervalIndex<T>{sets}, std::move(groups)});
        }
    }

    Group group_of(const Members& members, const void* field) const {
        Group group;
        if (members.size() <= few_rules) {
            for (const Member& member : members) group.rules.push_back(member.id);
            return group;
        }
        std::vector<const void*> spent = spent_;
        spent.push_back(field);
        group.index = std::make_unique<RuleIndex>();
        Builder{std::move(spent)}.build(*group.index, members);
        return group;
    }

    std::vector<const void*> spent_;
    Surveys<AddressField, Address> addresses_;
    Surveys<Field, std::uint64_t> numbers_;
    std::list<std::pair<IndexSet<256>, NumberSet>> protocol_sets_;
    std::vector<Choice> choices_;  // by member
};

bool RuleIndex::can_single_out(const Rule& rule) {
    const auto is_narrow = [](const auto& ports) {
        return ports && share_of(ports->whole(), source_port_field) < 0.02;
    };
    return is_narrow(rule.header.source_ports) || is_narrow(rule.header.destination_ports);
}

void RuleIndex::compile() { Builder{}.build_with_events(*this, std::exchange(added_, {})); }

void RuleIndex::find(const PacketContext& context, Candidates& candidates) const {
    const Packet& packet = context.packet;
    const auto find_in = [&](const auto& branch, const auto& value) {
        branch.sets.find(value,
                         [&](std::size_t set) { branch.groups[set].find(context, candidates); });
    };
    candidates.add(unfiled_);
    for (const auto& branch : by_address_) find_in(branch, packet.ends.*branch.field->end);
    for (const auto& branch : by_number_)
        if (const Field::Value value = branch.field->read(context); value.is_present)
            find_in(branch, value.number);
    // Rules also know a decrypted stream by the port that its server would have in the clear.
    if (context.plain_port != 0) [[unlikely]] {
        const Field& server_port =
            context.direction == Direction::to_server ? destination_port_field : source_port_field;
        for (const auto& branch : by_number_)
            if (branch.field == &server_port) find_in(branch, std::uint64_t{context.plain_port});
    }

    if (!has_events_) return;
    const auto add_events = [&](EventKey::Source source, const auto& raised) {
        const std::vector<Group>& groups = by_event_[static_cast<std::size_t>(source)];
        if (groups.empty()) return;
        raised.for_each([&](std::size_t index) {
            if (index < groups.size()) groups[index].find(context, candidates);
        });
    };
    add_events(EventKey::Source::decoder, packet.events);
    add_events(EventKey::Source::stream, context.stream_events);
    add_events(EventKey::Source::recognition, context.recognition_events);
}

std::size_t RuleIndex::entries() const {
    std::size_t count = unfiled_.size();
    const auto count_groups = [&](const std::vector<Group>& groups) {
        for (const Group& group : groups) count += group.entries();
    };
    const auto count_branches = [&](const auto& branches) {
        for (const auto& branch : branches) {
            count += branch.sets.entries();
            count_groups(branch.groups);
        }
    };
    count_branches(by_address_);
    count_branches(by_number_);
    std::ranges::for_each(by_event_, count_groups);
    return count;
}

}  // namespace hornbill
