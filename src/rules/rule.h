// A rule, parsed and checked.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/shared_set.h"
#include "protocol/packet_context.h"
#include "rules/buffer.h"
#include "rules/steps.h"

namespace hornbill {

enum class Action : std::uint8_t { pass, drop, reject, alert, config };

// When a rule is tried, as in "Rule Types and Categorization" of Suricata's user guide.
enum class RuleType : std::uint8_t {
    addresses_only,     // on the first packet in each direction
    protocol_only,      // when the flow's protocol has been decided
    whole_flow,         // on every packet, though it says nothing about any one of them
    packet,             // on every real packet
    stream,             // on the raw stream, and on packets that are not part of it
    packet_and_stream,  // on both
    frame,
    transaction,
};

struct RuleHeader {
    bool matches(const Packet& packet) const;

    IndexSet<256> ip_protocols;
    // Null for `any`.
    std::shared_ptr<const SharedSet<Address>> source, destination;
    std::shared_ptr<const SharedSet<std::uint64_t>> source_ports, destination_ports;
    std::uint8_t ip_version = 0;  // 0 for both
    bool needs_ip = false;        // ARP and the like are only for rules on decoder events
};

// One buffer or the raw payload with its steps, or one test of a transaction.
struct Check {
    const std::vector<Place>& places() const {
        return view != nullptr ? view->buffer->places : tests;
    }
    bool is_of_packet() const { return view != nullptr && view->buffer->packet != nullptr; }
    bool is_of_frame() const { return view != nullptr && view->buffer->frame.has_value(); }
    bool is_of_payload() const { return view == nullptr && tests.empty(); }

    const View* view = nullptr;
    Steps steps;
    std::vector<Place> tests;
    // In a rule with `=>`: the direction that it reads.
    std::optional<Direction> direction;
    enum class Absence : std::uint8_t { fails, passes, is_required } absence = Absence::fails;
    OptionSet origin{};  // none for the payload, or if only a content modifier names the buffer
};

// A number that a packet may have. Rules without a literal are indexed by these.
struct Field {
    // GCC would return a std::optional through memory, and stall on it for every packet.
    struct Value {
        std::uint64_t number;
        bool is_present = true;
    };

    Value (*read)(const PacketContext&);
    std::uint64_t highest;
};

// The rule can match only if the field has one of these values.
struct FieldKey {
    const Field* field;
    NumberSet values;
};

// The rule can match only if this event was raised.
struct EventKey {
    enum class Source : std::uint8_t { decoder, stream, recognition, transaction };

    Source source;
    std::size_t index;
};

// What a rule's effects can change.
struct Consequences {
    const PacketContext& context;
    Transaction* transaction;
    bool bypass = false;
    bool stores_a_file = false;
    Mark mark{};
};

// What state is kept for.
enum class Tracked : std::uint8_t { source, destination, pair, rule, flow };

struct HostBit {
    enum class Command : std::uint8_t { is_set, is_not_set, set, unset, toggle };

    Command command;
    const VariableName* name;
    Tracked tracked;
    Seconds lifetime;
    OptionSet origin;
};

// What a regular expression has captured under this name must hold the text.
struct WantedText {
    bool is_in(const FlowVariables& variables, Witness seen = {}) const {
        const auto* variable = variables.find(name);
        if (variable != nullptr) seen.tell("\"{}\"", variable->text.view());
        return variable != nullptr && variable->text.view().find(text) != Bytes::npos;
    }

    const VariableName* name;
    std::string text;
    OptionSet origin;
};

struct Threshold {
    enum class Type : std::uint8_t {
        limit,
        threshold,
        both,
        backoff,
        detection_filter,
        rate_filter
    };

    Type type = Type::limit;
    Tracked tracked = Tracked::source;
    std::uint64_t count = 0;
    Seconds period{};
    std::uint64_t multiplier = 0;       // of a backoff
    Action new_action = Action::alert;  // of a rate filter, which applies it
    Seconds timeout{};                  // for this long
};

// All `suppress` lines with addresses for one rule, one gid, or every rule.
struct Suppression {
    std::vector<std::shared_ptr<const SharedSet<Address>>> sources, destinations;
    std::shared_ptr<const Suppression> wider;  // those for more rules
};

struct Tag {
    enum class Unit : std::uint8_t { packets, bytes, seconds };

    Tracked tracked = Tracked::flow;
    std::uint64_t count = 256;
    Unit unit = Unit::packets;
};

// What an alert says of its rule.
struct RuleLabel {
    enum class Target : std::uint8_t { none, source, destination };
    struct Reference {
        std::string_view prefix, id;
    };

    using Tagline = std::pair<std::string, std::string>;  // a key and a value of `metadata`

    std::string text;  // as written; it and the references in it are kept only on request
    std::size_t text_hash = 0;
    std::string message;
    std::string_view category;
    std::vector<const Tagline*> metadata;  // sorted
    std::vector<Reference> references;
    std::uint32_t gid = 1, sid = 0, rev = 0;
    std::uint32_t priority = 3;
    Target target = Target::none;
};

// Kept to tell the user of bits that nothing sets.
struct FlowBitNames {
    std::vector<const VariableName*> set;
    std::vector<std::vector<const VariableName*>> awaited;  // one of each must be set
};

struct Rule;
class RuleScript;
namespace ioc {
struct Lookout;
}

// What a rule's script is called for.
struct ScriptCall {
    const Rule& rule;
    const PacketContext& context;
    const Transaction* transaction;
    std::span<const std::uint64_t> byte_variables;
    Toolbox& tools;
};

struct RuleScripts {
    // They are tried last, since a script costs most and may change things.
    std::vector<Written<std::function<bool(const ScriptCall&)>>> tests;
    std::vector<std::shared_ptr<RuleScript>> all;  // with those of its transforms
};

struct Rule {
    using PacketTest = KeywordTest<const PacketContext&>;
    using FileTest = KeywordTest<const File&>;
    using Effect = std::function<void(Consequences&)>;

    bool selects(const File& file, Direction direction, Witness seen = {}) const {
        return file.direction() == direction && !file.is_done_with() &&
               std::ranges::all_of(file_tests, [&](const auto& test) { return test(file, seen); });
    }

    bool tests_by_script() const { return scripts && !scripts->tests.empty(); }

    // How a rule uses one kind of variable. Writers run before readers.
    struct Use {
        bool reads = false, writes = false;
    };
    struct Uses {
        bool any(bool Use::* way) const {
            return flow_bits.*way || flow_integers.*way || flow_texts.*way || host_bits.*way ||
                   pair_bits.*way;
        }

        Use flow_bits, flow_integers, flow_texts, host_bits, pair_bits;
    };

    ProtocolSet protocols = ProtocolSet::any();
    PerDirection<bool> directions{true, true};
    std::optional<bool> established;
    bool needs_flow = false;
    RuleType type = RuleType::packet;
    bool stream_only = false;
    std::optional<Progress>
        hook;                   // without another check, it alerts for as long as this stage lasts
    bool reads_content = true;  // and not only headers, which decryption does not change
    bool looks_back = false;    // its raw content is matched from the start of the message
    bool shares_variables = false;  // a `byte_extract` in one buffer is read in another
    RuleHeader header;

    std::vector<Written<PacketTest>> packet_tests;
    Steps payload;
    std::vector<Check> checks;
    std::vector<Written<FileTest>>
        file_tests;  // one file must pass them all; each new file gets a try
    std::vector<HostBit> host_bits;
    std::vector<WantedText> packet_texts;
    std::unique_ptr<RuleScripts> scripts;         // null without any
    std::shared_ptr<const ioc::Lookout> lookout;  // of a built-in rule on indicators

    NumberSet payload_sizes = NumberSet::everything();  // what `dsize` allows
    std::vector<FieldKey> field_keys;
    std::optional<EventKey> event_key;
    Uses uses;
    std::unique_ptr<FlowBitNames> flow_bit_names;  // null without `flowbits`

    std::vector<Written<Effect>> effects;
    std::vector<std::string> replacements;  // for contents of the payload
    std::shared_ptr<const Suppression> suppression;
    std::vector<Threshold> thresholds;
    std::vector<Tag> tags;
    Action action = Action::alert;
    Rejected rejects = Rejected::source;  // if the action is, or becomes, `reject`
    std::optional<bool> acts_on_flow;  // `drop:flow` or `drop:packet`; otherwise the type decides
    bool alerts = true;
    RuleLabel label;
};

inline bool RuleHeader::matches(const Packet& packet) const {
    const Endpoints& ends = packet.ends;
    if (!ip_protocols.contains(ends.protocol)) return false;
    if (ip_version != 0 && ip_version != packet.ip_version()) return false;
    if (source_ports || destination_ports) {
        if (!ends.has_ports() || packet.ip.is_fragment) return false;
        if (destination_ports && !destination_ports->contains(ends.destination_port)) return false;
        if (source_ports && !source_ports->contains(ends.source_port)) return false;
    }
    if (packet.ip_version() == 0) return !needs_ip;
    return (!source || source->contains(ends.source)) &&
           (!destination || destination->contains(ends.destination));
}

}  // namespace hornbill
