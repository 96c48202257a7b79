#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "detect/crowds.h"
#include "detect/look_back.h"
#include "detect/packet_prefilter.h"
#include "detect/rule_index.h"
#include "rules/loader.h"

namespace hornbill {

class MatchObserver;

// A body may wait for the end of its message, which can be stages later: after a trailer, say.
inline bool grows_to_the_end(const StickyBuffer& row) {
    return row.shape >= StickyBuffer::Shape::file_names;
}

// The rules in their order, with the prefilters and indexes that find them. Workers only read it.
class Ruleset {
public:
    // The literal by which each rule is found, if any is.
    using Leads = std::map<const Rule*, Literal>;

    struct Options {
        std::size_t threads = 1;  // to compile with
        // The slow ways, against which the quick ones are tested.
        Vectors vectors = best_vectors();
        bool prefilter = true;  // without, each packet also visits all transactions
        MatchObserver* observer = nullptr;
        Leads* leads = nullptr;  // to be filled
    };

    // What is needed to pass over most candidates without touching the rule itself.
    struct Entry {
        static constexpr std::uint64_t port_bits = 61;  // a prime, as ports are often round numbers
        static std::uint64_t port_bit(std::uint64_t port) {
            return std::uint64_t{1} << port % port_bits;
        }

        bool admits(const PacketContext& context) const {
            const Endpoints& ends = context.packet.ends;
            return (source_ports & port_bit(ends.source_port)) != 0 &&
                   (destination_ports & port_bit(ends.destination_port)) != 0 &&
                   admits_on_any_port(context);
        }
        bool admits_on_any_port(const PacketContext& context) const {
            return protocols.contains(context.protocol()) && directions[context.direction] &&
                   (context.established ? when_established : when_not_established) &&
                   (context.flow != nullptr || !needs_flow);
        }

        const Rule* rule;
        ProtocolSet protocols;
        PerDirection<bool> directions;
        bool when_established, when_not_established, needs_flow, reads_state;
        RuleType type;
        // A partial match is worth keeping once this many checks have passed, the lead among them.
        std::uint16_t checks_to_keep;
        std::uint64_t source_ports, destination_ports;  // the bits of all that the rule allows
    };

    struct BufferScan {
        const View* view;
        const Place* place;
        Progress ready;
        const Prefilter* prefilter;
    };
    // Transaction rules without a literal, tried from one progress until another has been seen.
    struct Unfiltered {
        Progress from, until;
        RuleIndex rules{};
    };
    struct FrameRules {
        Prefilter by_literal;
        RuleIndex others;
    };
    // How the rules for one direction of one protocol are found.
    struct TransactionPlan {
        std::vector<BufferScan> scans;
        std::vector<Unfiltered> unfiltered;
        std::vector<RuleIndex> by_event;
        std::vector<std::optional<FrameRules>> by_frame;
    };

    Ruleset(LoadedRules loaded, const Options& options);

    std::size_t size() const { return entries_.size(); }
    const Entry& operator[](RuleId id) const { return entries_[id]; }
    const LoadedRules& loaded() const { return loaded_; }
    const RuleContext& context() const { return *loaded_.context; }

    const RuleIndex& first_packet_rules() const { return first_packet_rules_; }
    const RuleIndex& every_packet_rules(const PacketContext& context) const {
        return every_packet_rules_[transport_class(context.packet.ends.protocol)]
                                  [context.direction];
    }
    const RuleIndex& every_payload_rules() const { return every_payload_rules_; }
    const PacketPrefilter& packet_prefilter(const PacketContext& context) const {
        return packet_prefilters_[transport_class(context.packet.ends.protocol)]
                                 [context.established ? 1 : 0][context.direction];
    }
    const Prefilter& stream_prefilter(Direction direction) const {
        return stream_prefilters_[direction];
    }
    const TransactionPlan& plan(ProtocolId protocol, Direction direction) const {
        return plans_[index_of(protocol)][direction];
    }

    const Crowds& crowds() const { return crowds_; }

    const LookBack& look_back(Direction direction) const { return look_backs_[direction]; }

    // Whether no rule can match, or tag, the later outer packets of this one's tunnel, unless they
    // raise an event.
    bool passes_over_tunnel(const Packet& outer) const;

    bool takes_shortcuts() const { return takes_shortcuts_; }
    bool tags_hosts() const { return tags_hosts_; }
    MatchObserver* observer() const { return observer_; }

private:
    static std::size_t transport_class(std::size_t protocol) {
        if (protocol == ip_protocol::tcp) return 0;
        return protocol == ip_protocol::udp ? 1 : 2;
    }

    static std::array<bool, 3> transports_of(const Rule& rule);

    void file_packet_rule(const Rule& rule, RuleId id, bool use_literal);
    void file_weak_rules();
    void file_frame_rule(const Rule& rule, RuleId id, bool use_literal);
    void file_transaction_rule(Rule& rule, RuleId id, bool use_literal);
    void file_payload_literal(const Rule& rule, RuleId id, const Steps& steps);
    Prefilter& prefilter_of(const View& view, Direction direction);
    void file_unfiltered(const Rule& rule, RuleId id, ProtocolId protocol, Direction direction);
    void compile(const Options& options);

    LoadedRules loaded_;
    MatchObserver* observer_;
    Leads* leads_;
    std::vector<Entry> entries_;
    RuleIndex first_packet_rules_, every_payload_rules_;
    std::array<PerDirection<RuleIndex>, 3> every_packet_rules_;  // by transport
    std::array<std::array<PerDirection<PacketPrefilter>, 2>, 3>
        packet_prefilters_;  // by transport, established
    PerDirection<Prefilter> stream_prefilters_;
    std::map<std::pair<std::size_t, Direction>, Prefilter> view_prefilters_;
    std::vector<PerDirection<TransactionPlan>> plans_;
    PerDirection<LookBack> look_backs_;
    Crowds crowds_;
    // These three are only for compiling.
    std::vector<Prefilter*> for_long_buffers_;
    std::vector<Crowds::Member> crowd_members_;
    std::map<std::pair<const void*, const void*>, std::vector<RuleId>> weak_rules_by_ports_;
    std::vector<const Rule*> rules_on_headers_;  // that need neither payload nor an event
    bool takes_shortcuts_;
    bool tags_hosts_ = false;
};

}  // namespace hornbill
