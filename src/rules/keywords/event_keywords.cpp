// Keywords that match what decoders, TCP tracking and parsers have found wrong.
#include <algorithm>

#include "rules/arguments.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

std::size_t event_index(std::span<const std::string_view> names, std::string_view name) {
    const auto found = std::ranges::find_if(
        names, [&](std::string_view each) { return equals_nocase(each, name); });
    if (found == names.end()) throw Error{"there is no event '{}'", name};
    return static_cast<std::size_t>(found - names.begin());
}

void parse_decode_event(RuleBuilder& builder, std::string_view text) {
    const std::size_t index = event_index(decode_event_names, text);
    builder.rule.event_key = {EventKey::Source::decoder, index};
    builder.add_test(
        [index](const PacketContext& context) { return context.packet.events.contains(index); });
}

void parse_stream_event(RuleBuilder& builder, std::string_view text) {
    // Suricata's own rule file spells two events otherwise than its logs do.
    if (text == "3whs_synack_resend_with_different_ack") text = "3whs_synack_resend_with_diff_ack";
    if (text == "est_synack_resend_with_different_ack") text = "est_synack_resend_with_diff_ack";
    const std::size_t index = event_index(stream_event_names, text);
    builder.rule.event_key = {EventKey::Source::stream, index};
    builder.add_test(
        [index](const PacketContext& context) { return context.stream_events.contains(index); });
}

void parse_engine_event(RuleBuilder& builder, std::string_view text) {
    const auto [source, name, has_name] = cut(text, '.');
    one_of<void (*)(RuleBuilder&, std::string_view)>(
        source, {{"decoder", parse_decode_event}, {"stream", parse_stream_event}})(builder, name);
}

void parse_app_event(RuleBuilder& builder, std::string_view text) {
    const auto [protocol, name, names_protocol] = cut(text, '.');
    if (!names_protocol) {
        const std::size_t index = event_index(recognition_event_names, text);
        builder.rule.event_key = {EventKey::Source::recognition, index};
        builder.add_test([index](const PacketContext& context) {
            return context.recognition_events.contains(index);
        });
        return;
    }
    const auto has_event = [wanted = name](const ProtocolList::Entry& each) {
        return std::ranges::any_of(each.protocol->events,
                                   [&](auto event) { return equals_nocase(event, wanted); });
    };
    const ProtocolList& protocols = builder.context.protocols;
    const ProtocolList::Entry* entry = protocols.find(protocol);
    // The events of files are raised by the protocol that unpacks them.
    if (protocol == "file") {
        const auto owner = std::ranges::find_if(protocols, has_event);
        if (owner != protocols.end()) entry = &*owner;
    } else if (entry == nullptr) {
        throw Error{"the protocol '{}' is unknown or not supported yet", protocol};
    }
    // Rule files outlive the events that they name.
    if (entry == nullptr || !has_event(*entry)) {
        const std::string cause = fmt::format("there is no event '{}'", text);
        if (builder.context.settings.strict.events) throw Error{"{}", cause};
        throw RuleSkipped{cause};
    }
    const std::size_t index = event_index(entry->protocol->events, name);
    builder.rule.event_key = {EventKey::Source::transaction, index};
    builder.add_test(
        {{entry->id, {0, 0}, nullptr, [index](const Transaction& transaction, Direction) {
              return transaction.events.contains(index);
          }}});
    builder.context.demand.keywords.insert(fmt::format("{}.events", entry->protocol->name));
}

constexpr auto event_keywords = std::to_array<Keyword>({
    {"decode-event", Argument::required, parse_decode_event, "A fault in the packet's headers"},
    {"stream-event", Argument::required, parse_stream_event,
     "A TCP segment that does not fit its connection"},
    {"engine-event", Argument::required, parse_engine_event,
     "Either of those, as decoder.NAME or stream.NAME"},
    {"app-layer-event", Argument::required, parse_app_event,
     "A fault in a protocol's messages, as PROTOCOL.NAME, or in recognising it"},
});

}  // namespace

void add_event_keywords(Vocabulary& vocabulary) { vocabulary.add(event_keywords, "Events"); }

}  // namespace hornbill
