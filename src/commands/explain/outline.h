#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rules/rule_parser.h"

namespace hornbill::explain {

// One thing that a rule asks.
struct Condition {
    enum class Kind : std::uint8_t {
        // Of the packet and its flow. Each of these is tested, whatever the others say.
        protocol,
        source,
        source_port,
        destination,
        destination_port,
        direction,
        state,
        packet_test,
        // Each of these is reached only if those before it pass.
        step,
        check,  // a test of a transaction, or a buffer that must be absent
        host_bits,
    };

    bool is_of_packet() const { return kind <= Kind::packet_test; }

    Kind kind;
    std::string text;
    std::size_t index = 0;                 // of the packet test, or of the step in its buffer
    std::optional<std::size_t> check{};    // its place among the rule's
    std::optional<std::size_t> buffer{};   // into the outline's
    std::optional<std::size_t> decoded{};  // the buffer that a `base64_decode` gives
    const Step* step = nullptr;
};

// A rule's conditions, in the order in which the engine tests them.
class Outline {
public:
    struct Buffer {
        std::string name;
        std::optional<std::size_t> check;
    };

    // `rule` is the one in the ruleset, and `understudy` the one whose steps are followed.
    Outline(const RuleParts& written, const Rule& rule, const Rule& understudy,
            const ProtocolList& protocols);

    std::vector<Condition> conditions;
    std::vector<Buffer> buffers;
    bool narrows_protocol = false;  // by `ip_proto` or `l3_proto`
    bool needs_flow;
    std::uint8_t ip_version;  // 0 for both

private:
    void add_packet_conditions(const RuleParts& written, const Rule& rule,
                               const ProtocolList& protocols);
    void add_buffer(const Steps& steps, const Buffer& buffer, const RuleParts& written);
};

// For a condition of the packet. The rule is `swapped` if its header is the reverse of what was
// written: with `=>`, and in the second half of `<>`.
bool holds(const Condition& condition, const Rule& rule, bool swapped, const PacketContext& context,
           Witness seen);

std::string names_of(ProtocolSet set, const ProtocolList& protocols);

// Visits each list of steps of a rule, in the order of an outline's buffers.
void for_each_list(Rule& rule, const std::function<void(Steps&)>& visit);

}  // namespace hornbill::explain
