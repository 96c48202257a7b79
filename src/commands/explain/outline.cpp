#include "commands/explain/outline.h"

#include <fmt/format.h>

#include "base/text.h"
#include "rules/decrypted.h"

namespace hornbill::explain {
namespace {

using Kind = Condition::Kind;

void visit_with_decoded(Steps& steps, const std::function<void(Steps&)>& visit) {
    visit(steps);
    for (Step& step : steps)
        if (auto* decode = std::get_if<Base64Decode>(&step))
            visit_with_decoded(decode->steps, visit);
}

// A header that asks for one part of the other.
RuleHeader part_of(const RuleHeader& header, Kind kind, bool swapped, const Packet& packet) {
    RuleHeader part;
    part.ip_protocols.insert(packet.ends.protocol);
    const bool of_source = (kind <= Kind::source_port) != swapped;
    if (kind == Kind::protocol) {
        part.ip_protocols = header.ip_protocols;
        part.ip_version = header.ip_version;
    } else if (kind == Kind::source || kind == Kind::destination) {
        const auto side = of_source ? &RuleHeader::source : &RuleHeader::destination;
        part.*side = header.*side;
    } else {
        const auto side = of_source ? &RuleHeader::source_ports : &RuleHeader::destination_ports;
        part.*side = header.*side;
    }
    return part;
}

std::string title_of(const Check& check, const Rule& rule, const RuleParts& written) {
    if (check.is_of_payload()) return "payload";
    if (check.origin.empty()) return std::string{check.view->buffer->name};
    if (rule.file_tests.empty() || rule.file_tests.front().origin != check.origin)
        return written.text_of(check.origin);
    // One check holds all the tests of a file.
    std::vector<std::string> tests;
    for (const auto& test : rule.file_tests) tests.push_back(written.text_of(test.origin));
    return fmt::format("{}", fmt::join(tests, "; "));
}

}  // namespace

Outline::Outline(const RuleParts& written, const Rule& rule, const Rule& understudy,
                 const ProtocolList& protocols)
    : needs_flow{rule.needs_flow}, ip_version{rule.header.ip_version} {
    add_packet_conditions(written, rule, protocols);
    if (!understudy.payload.empty()) add_buffer(understudy.payload, {"payload", {}}, written);
    for (std::size_t index = 0; index < understudy.checks.size(); ++index) {
        const Check& check = understudy.checks[index];
        const std::string name = title_of(check, rule, written);
        if (check.steps.size() <= 1) conditions.push_back({Kind::check, name, 0, index});
        if (check.steps.size() == 1) conditions.back().buffer = buffers.size();
        if (!check.steps.empty()) add_buffer(check.steps, {name, index}, written);
    }
    std::vector<std::string> state;
    for (const HostBit& bit : rule.host_bits)
        if (bit.command <= HostBit::Command::is_not_set)
            state.push_back(written.text_of(bit.origin));
    for (const WantedText& wanted : rule.packet_texts)
        state.push_back(written.text_of(wanted.origin));
    if (rule.scripts)
        for (const auto& test : rule.scripts->tests) state.push_back(written.text_of(test.origin));
    if (!state.empty())
        conditions.push_back({Kind::host_bits, fmt::format("{}", fmt::join(state, "; "))});
}

void Outline::add_packet_conditions(const RuleParts& written, const Rule& rule,
                                    const ProtocolList& protocols) {
    const HeaderWords& header = written.header;
    const auto add = [&](Kind kind, std::string_view name, std::string_view value) {
        if (value != "any") conditions.push_back({kind, fmt::format("{} {}", name, value)});
    };
    // A keyword may imply a protocol that the header does not name.
    const ProtocolList::Entry* named = protocols.find(lowercase(cut(header.protocol, ':').before));
    add(Kind::protocol, "protocol", header.protocol);
    if (named != nullptr ? !rule.protocols.contains(named->id)
                         : rule.protocols != ProtocolSet::any())
        conditions.back().text += fmt::format(" with {}", names_of(rule.protocols, protocols));
    for (const RuleOption& option : written.options) {
        if (!equals_nocase(option.name, "ip_proto") && !equals_nocase(option.name, "l3_proto"))
            continue;
        conditions.back().text += fmt::format(" with {}", trim(option.text));
        narrows_protocol = true;
    }
    add(Kind::source, "source", header.source);
    add(Kind::source_port, "source port", header.source_ports);
    add(Kind::destination, "destination", header.destination);
    add(Kind::destination_port, "destination port", header.destination_ports);
    for (const Direction direction : both_directions)
        if (!rule.directions[opposite(direction)])
            add(Kind::direction, "direction", name_of(direction));
    if (rule.established)
        add(Kind::state, "flow", *rule.established ? "established" : "not_established");
    for (std::size_t index = 0; index < rule.packet_tests.size(); ++index)
        conditions.push_back(
            {Kind::packet_test, written.text_of(rule.packet_tests[index].origin), index});
}

void Outline::add_buffer(const Steps& steps, const Buffer& buffer, const RuleParts& written) {
    const std::size_t own = buffers.size();
    buffers.push_back(buffer);
    for (std::size_t index = 0; index + 1 < steps.size(); ++index) {  // the last is the end mark
        const Step& step = steps[index];
        conditions.push_back(
            {Kind::step, written.text_of(step.origin), index, buffer.check, own, {}, &step});
        if (const auto* decode = std::get_if<Base64Decode>(&step)) {
            conditions.back().decoded = buffers.size();
            add_buffer(decode->steps, {"base64_data", buffer.check}, written);
        }
    }
}

bool holds(const Condition& condition, const Rule& rule, bool swapped, const PacketContext& context,
           Witness seen) {
    if (condition.kind == Kind::protocol && !rule.protocols.contains(context.protocol()))
        return false;
    const bool has_flow_if_needed = context.flow != nullptr || !rule.needs_flow;
    switch (condition.kind) {
        case Kind::direction: return has_flow_if_needed && rule.directions[context.direction];
        case Kind::state: return has_flow_if_needed && rule.established == context.established;
        case Kind::packet_test:
            return has_flow_if_needed && rule.packet_tests[condition.index](context, seen);
        default: break;
    }
    const RuleHeader part = part_of(rule.header, condition.kind, swapped, context.packet);
    return context.plain_port == 0 ? part.matches(context.packet)
                                   : fits_either_port(part, rule, context);
}

std::string names_of(ProtocolSet set, const ProtocolList& protocols) {
    std::vector<std::string_view> names;
    for (const ProtocolList::Entry& entry : protocols)
        if (set.contains(entry.id)) names.push_back(entry.protocol->name);
    return fmt::format("{}", fmt::join(names, ", "));
}

void for_each_list(Rule& rule, const std::function<void(Steps&)>& visit) {
    if (!rule.payload.empty()) visit_with_decoded(rule.payload, visit);
    for (Check& check : rule.checks)
        if (check.tests.empty()) visit_with_decoded(check.steps, visit);
}

}  // namespace hornbill::explain
