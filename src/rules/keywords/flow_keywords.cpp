// Keywords that test the flow that a packet belongs to.
#include "rules/arguments.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

void add_flow_test(RuleBuilder& builder, Rule::PacketTest test) {
    builder.add_test(std::move(test));
    builder.rule.needs_flow = true;
}

void parse_flow(RuleBuilder& builder, std::string_view text) {
    Rule& rule = builder.rule;
    builder.traits.tests_flow = true;
    Arguments arguments{text};
    // Each pair of options says yes or no to one question.
    const auto either = [&](bool yes, bool no, std::string_view pair) {
        if (yes && no) throw Error{"{} exclude each other", pair};
        return yes || no ? std::optional{yes} : std::nullopt;
    };
    const auto any_of = [&](std::string_view name, std::string_view synonym) {
        const bool named = arguments.flag(name);
        return arguments.flag(synonym) || named;
    };
    const bool stateless = arguments.flag("stateless");
    const auto to_server = either(any_of("to_server", "from_client"),
                                  any_of("to_client", "from_server"), "the two directions");
    const auto established =
        either(arguments.flag("established"), arguments.flag("not_established"),
               "established and not_established");
    const auto stream = either(arguments.flag("only_stream"), arguments.flag("no_stream"),
                               "only_stream and no_stream");
    const auto reassembled =
        either(arguments.flag("only_frag"), arguments.flag("no_frag"), "only_frag and no_frag");
    either(stateless, established.value_or(false), "stateless and established");
    arguments.finish();

    // A packet without a flow, such as a fragment, counts as going to the server.
    rule.needs_flow = rule.needs_flow || established || stateless || reassembled;
    if (established && rule.established) throw Error{"the rule has one already"};
    if (established) rule.established = established;
    if (to_server)
        builder.restrict_direction(*to_server ? Direction::to_server : Direction::to_client);
    if (stream) (*stream ? builder.traits.needs_stream : builder.traits.needs_packet) = true;
    rule.stream_only = rule.stream_only || stream.value_or(false);
    if (established || stateless || stream) builder.traits.tests_more_than_addresses = true;
    if (reassembled)
        builder.add_test([wanted = *reassembled](const PacketContext& context, Witness seen) {
            const bool is_joined = context.packet.layer->origin == Origin::reassembled;
            seen.tell("{}made of fragments", is_joined ? "" : "not ");
            return is_joined == wanted;
        });
}

enum class Sides : std::uint8_t { client, server, both, either };

// `measure` gives a number for what one side has sent.
template <typename Measure>
void add_sides_test(RuleBuilder& builder, Sides sides, const Comparison& comparison,
                    Measure measure) {
    add_flow_test(builder, [=](const PacketContext& context, Witness seen) {
        const auto holds = [&](Direction direction) {
            const std::optional<std::uint64_t> value = measure(context, direction);
            if (value && seen) seen.tell("{} {}", *value, name_of(direction));
            return value && comparison.holds(*value);
        };
        if (sides == Sides::both) return holds(Direction::to_server) && holds(Direction::to_client);
        return (sides != Sides::server && holds(Direction::to_server)) ||
               (sides != Sides::client && holds(Direction::to_client));
    });
}

template <std::uint64_t Flow::Traffic::* counter>
void add_traffic_test(RuleBuilder& builder, Sides sides, std::string_view text) {
    add_sides_test(builder, sides, {text, UINT64_MAX},
                   [](const PacketContext& context, Direction direction) {
                       return context.flow->traffic[direction].*counter;
                   });
    builder.traits.needs_packet = true;
}

template <std::uint64_t Flow::Traffic::* counter>
void parse_traffic(RuleBuilder& builder, std::string_view text) {
    const auto [side, comparison, has_comma] = cut(text, ',');
    add_traffic_test<counter>(builder,
                              one_of<Sides>(side, {{"toserver", Sides::client},
                                                   {"toclient", Sides::server},
                                                   {"either", Sides::either},
                                                   {"both", Sides::both}}),
                              comparison);
}

template <std::uint64_t Flow::Traffic::* counter, Sides sides>
void parse_one_way_traffic(RuleBuilder& builder, std::string_view text) {
    add_traffic_test<counter>(builder, sides, text);
}

void parse_stream_size(RuleBuilder& builder, std::string_view text) {
    using enum Sides;
    Arguments arguments{text};
    const auto sides =
        one_of<Sides>(arguments.next("the side"),
                      {{"client", client}, {"server", server}, {"both", both}, {"either", either}});
    std::string comparison{arguments.next("the operator")};
    comparison += arguments.next("the size");
    arguments.finish();
    add_sides_test(
        builder, sides, {comparison, UINT32_MAX},
        [](const PacketContext& context, Direction direction) -> std::optional<std::uint64_t> {
            if (context.tcp == nullptr) return std::nullopt;
            const TcpSender& sender = context.tcp->tracker.senders[direction];
            return static_cast<std::uint32_t>(sender.next - sender.initial);
        });
    builder.traits.tests_stream_size = true;
}

void parse_flow_age(RuleBuilder& builder, std::string_view text) {
    add_flow_test(builder,
                  [age = Comparison{text, UINT32_MAX}](const PacketContext& context, Witness seen) {
                      return age.holds(seen(context.flow->age()));
                  });
    builder.traits.needs_packet = true;
}

void parse_tcp_session(RuleBuilder& builder, std::string_view text) {
    Arguments arguments{text};
    const bool setup = arguments.flag("setup");
    const bool established = arguments.flag("established");
    const bool closing = arguments.flag("closing");
    arguments.finish();
    builder.restrict_ip_protocols([](std::size_t each) { return each == ip_protocol::tcp; });
    add_flow_test(builder, [=](const PacketContext& context, Witness seen) {
        const TcpState state =
            context.tcp != nullptr ? context.tcp->tracker.state() : TcpState::none;
        const bool is_closing = state > TcpState::established && state < TcpState::closed;
        seen.tell("{}{}", context.established ? "established" : "setup",
                  is_closing ? ",closing" : "");
        return (context.established ? established : setup) || (closing && is_closing);
    });
}

void parse_elephant(RuleBuilder& builder, std::string_view text) {
    using Marks = PerDirection<bool>;
    const auto test = one_of<bool (*)(Marks)>(
        text, {{"toserver", [](Marks is) { return is.to_server; }},
               {"toclient", [](Marks is) { return is.to_client; }},
               {"either", [](Marks is) { return is.to_server || is.to_client; }},
               {"both", [](Marks is) { return is.to_server && is.to_client; }}});
    if (!builder.context.run.tracks_rates)
        throw RuleSkipped{"flow.elephant needs the setting flow.rate-tracking.bytes"};
    add_flow_test(builder,
                  [test](const PacketContext& context) { return test(context.flow->is_elephant); });
}

ProtocolSet protocols_named(const RuleBuilder& builder, std::string_view name) {
    if (name == "failed") return ProtocolSet{ProtocolId::failed};
    if (name == "unknown") return ProtocolSet{ProtocolId::unknown};
    const ProtocolList::Entry* entry = builder.context.protocols.find(name);
    if (entry == nullptr) throw Error{"the protocol '{}' is unknown or not supported yet", name};
    return builder.context.protocols.matched_by(name);
}

void parse_app_protocol(RuleBuilder& builder, std::string_view text) {
    using Pick = std::array<ProtocolId, 2> (*)(const FlowProtocols&, Direction);
    const bool negated = consume(text, "!");
    const auto [name, mode, has_mode] = cut(text, ',');
    const ProtocolSet wanted = protocols_named(builder, trim(name));
    if (negated && wanted.contains(ProtocolId::unknown)) throw Error{"unknown cannot be negated"};
    if (builder.rule.protocols != ProtocolSet::any())
        throw Error{"the rule names a protocol already"};
    if (ProtocolSet& tested = builder.traits.tested_protocols; !negated && !has_mode) {
        tested = tested & wanted;
        if (tested.empty()) throw Error{"the rule asks for another protocol already"};
    }
    const auto pick = one_of<Pick>(
        has_mode ? mode : "direction",
        {
            {"direction", [](const FlowProtocols& p,
                             Direction d) { return std::array{p.recognised[d], p.recognised[d]}; }},
            {"to_server",
             [](const FlowProtocols& p, Direction) {
                 return std::array{p.recognised.to_server, p.recognised.to_server};
             }},
            {"to_client",
             [](const FlowProtocols& p, Direction) {
                 return std::array{p.recognised.to_client, p.recognised.to_client};
             }},
            {"either",
             [](const FlowProtocols& p, Direction) {
                 return std::array{p.recognised.to_server, p.recognised.to_client};
             }},
            {"final",
             [](const FlowProtocols& p, Direction) { return std::array{p.current, p.current}; }},
            {"original",
             [](const FlowProtocols& p, Direction) { return std::array{p.original, p.original}; }},
        });
    builder.add_flow_wide_test(
        [=, &protocols = builder.context.protocols](const PacketContext& context, Witness seen) {
            const auto [one, other] = pick(*context.protocols, context.direction);
            if (seen)
                for (const ProtocolId each : {one, other}) seen.tell("{}", protocols.name_of(each));
            const bool found = wanted.contains(one) || wanted.contains(other);
            return negated ? !found && (one != ProtocolId::unknown || other != ProtocolId::unknown)
                           : found;
        });
    builder.rule.needs_flow = true;
    builder.traits.tests_protocol = true;
    builder.traits.wants_protocol = builder.traits.wants_protocol || !negated;
}

void parse_app_state(RuleBuilder& builder, std::string_view text) {
    const bool before = consume(text, "<");
    const bool past = consume(text, ">");
    std::vector<Place> places;
    for (const ProtocolList::Entry& entry : builder.context.protocols) {
        for (const Direction direction : both_directions) {
            const auto stages = entry.protocol->stages[direction];
            const auto stage =
                static_cast<Progress>(std::ranges::find(stages, trim(text)) - stages.begin());
            if (stage == stages.size() || !builder.rule.protocols.contains(entry.id)) continue;
            builder.context.demand.keywords.insert(fmt::format("{}.hooks", entry.protocol->name));
            Readiness ready{never, never};
            ready[direction] = before ? 0 : stage;
            places.push_back({entry.id, ready, nullptr,
                              [=](const Transaction& transaction, Direction side, Witness seen) {
                                  const Progress progress = transaction.progress[side];
                                  if (progress < stages.size()) seen.tell("{}", stages[progress]);
                                  return (progress < stage) == before && (progress > stage) == past;
                              }});
        }
    }
    if (places.empty()) throw Error{"the rule's protocol has no state '{}'", text};
    builder.add_test(std::move(places));
}

constexpr auto flow_packets = &Flow::Traffic::packets;
constexpr auto flow_bytes = &Flow::Traffic::bytes;

constexpr auto flow_keywords = std::to_array<Keyword>({
    {"flow", Argument::required, parse_flow,
     "The packet's direction, whether the flow is established, and stream or packet only"},
    {"flow.age", Argument::required, parse_flow_age, "The flow's age in seconds"},
    {"flow.pkts", Argument::required, parse_traffic<flow_packets>,
     "Packets so far: toserver, toclient, either or both"},
    {"flow.pkts_toserver", Argument::required, parse_one_way_traffic<flow_packets, Sides::client>,
     "Packets to the server so far"},
    {"flow.pkts_toclient", Argument::required, parse_one_way_traffic<flow_packets, Sides::server>,
     "Packets to the client so far"},
    {"flow.bytes", Argument::required, parse_traffic<flow_bytes>,
     "Bytes so far: toserver, toclient, either or both"},
    {"flow.bytes_toserver", Argument::required, parse_one_way_traffic<flow_bytes, Sides::client>,
     "Bytes to the server so far"},
    {"flow.bytes_toclient", Argument::required, parse_one_way_traffic<flow_bytes, Sides::server>,
     "Bytes to the client so far"},
    {"flow.elephant", Argument::required, parse_elephant,
     "The flow has reached flow.rate-tracking: toserver, toclient, either or both"},
    {"stream_size", Argument::required, parse_stream_size,
     "What a TCP end has sent, by its sequence numbers"},
    {"tcp.session", Argument::required, parse_tcp_session,
     "The connection is in one of these phases: setup, established, closing"},
    {"app-layer-protocol", Argument::required, parse_app_protocol,
     "The flow's protocol, or failed or unknown"},
    {"app-layer-state", Argument::required, parse_app_state,
     "The stage that the transaction has reached"},
});

}  // namespace

void add_flow_keywords(Vocabulary& vocabulary) { vocabulary.add(flow_keywords, "Flows"); }

}  // namespace hornbill
