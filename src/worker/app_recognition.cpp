// From a flow's first bytes to its protocol.
#include "base/text.h"
#include "worker/app_layer.h"

namespace hornbill {
namespace {

// No signature is longer.
constexpr std::size_t longest_undecided = 4096;
// How much of one direction is kept while the other says nothing that is recognised.
constexpr std::size_t longest_unrecognised = 100'000;

// Each takes its share of the stack.
constexpr std::uint8_t deepest_channel = 3;

Transport transport_of(const Flow& flow) {
    return flow.ends.protocol == ip_protocol::tcp ? Transport::tcp : Transport::udp;
}

Connection connection_of(const TrackedFlow& flow) {
    return {.transport = transport_of(flow),
            .client = flow.ends.source,
            .server = flow.ends.destination,
            .client_port = flow.ends.source_port,
            .server_port = flow.ends.destination_port,
            .midstream = flow.tcp && flow.tcp->tracker.is_midstream(),
            .service_port = flow.switch_port != 0 ? flow.switch_port : flow.ends.destination_port};
}

// 0 if it has none.
std::uint16_t usual_port_of(const Protocol& protocol) {
    std::string_view ports = protocol.ports;
    consume(ports, "[");
    return parse_integer<std::uint16_t>(cut(ports, ',').before).value_or(protocol.usual_port);
}

void swap_roles(TrackedFlow& flow, PacketContext& context) {
    flow.swap_all_roles();
    context.direction = opposite(context.direction);
}

void note_decision(TrackedFlow& flow, Direction direction, ProtocolId protocol) {
    flow.protocols.recognised[direction] = protocol;
    flow.protocol_just_decided[direction] = true;
}

}  // namespace

Recogniser::Answer AppLayer::recognise(const TrackedFlow& flow, Direction direction, Bytes bytes,
                                       bool roles_unsure) const {
    const ProtocolId other = flow.protocols.recognised[opposite(direction)];
    return recogniser_.recognise(
        {bytes, direction, transport_of(flow), flow.ends.source_port,
         flow.switch_port != 0 ? flow.switch_port : flow.ends.destination_port, roles_unsure,
         is_protocol(other) ? other : flow.protocols.expected});
}

void AppLayer::start(TrackedFlow& flow, ProtocolId protocol) {
    Connection connection = connection_of(flow);
    if (is_protocol(flow.protocols.original))
        connection.previous_protocol = recogniser_.protocols.name_of(flow.protocols.original);
    if (flow.announcement && protocol == flow.protocols.expected)
        connection.note = flow.announcement->view();
    flow.protocols.current = protocol;
    flow.switching = false;
    if (flow.depth > 0)
        if (const std::uint16_t port = usual_port_of(recogniser_.protocols[protocol]))
            flow.plain_port = port;
    ++counts_of(flow).flows;
    open_parser(flow, connection);
}

Owned<Channel> AppLayer::make_inner_channel(TrackedFlow& flow, Memory& memory) {
    Conversation& conversation = flow.parser_state->conversation;
    if (flow.depth == deepest_channel) {
        conversation.hit(EngineLimit{"nesting"});
        count_limits(*flow.parser_state);
        stop_parsing(flow);
        return nullptr;
    }
    Owned<Channel> inner = make_owned<Channel>(memory);
    inner->depth = static_cast<std::uint8_t>(flow.depth + 1);
    inner->switch_port = inner->plain_port = conversation.carried->port;
    // A protocol that has asked for its carrier by name goes on inside it, as after STARTTLS.
    if (flow.protocols.expected == flow.protocols.current)
        inner->protocols.original = inner->protocols.expected = flow.protocols.original;
    return inner;
}

void AppLayer::let_sleep(TrackedFlow& flow) {
    const ParserState& parser_state = *flow.parser_state;
    const Conversation& conversation = parser_state.conversation;
    if (!conversation.transactions.empty() || conversation.frames.wanted != 0 ||
        conversation.opened() > UINT8_MAX || parser_state.has_ended() ||
        parser_state.counted_limits > 0 || !parser_state.parser->is_blank())
        return;
    flow.dormant = static_cast<std::uint8_t>(conversation.opened());
    flow.parser_state.reset();
}

void AppLayer::open_parser(TrackedFlow& flow, const Connection& connection) {
    const ProtocolId protocol = flow.protocols.current;
    if (Owned<Parser> parser = recogniser_.make_parser(protocol, memory_, connection)) {
        flow.parser_state =
            make_owned<ParserState>(memory_, memory_, std::move(parser), counts_of(flow).held);
        flow.parser_state->conversation.frames.wanted = recogniser_.wanted_frames(protocol);
        if (flow.tcp && recogniser_.is_followed(protocol)) flow.tcp->deepen(0);
        flow.parser_state->conversation.resume(
            std::exchange(flow.dormant, std::nullopt).value_or(0));
    } else {
        stop_parsing(flow);
    }
}

void AppLayer::give_up(TrackedFlow& flow) {
    flow.protocols.current = ProtocolId::failed;
    flow.switching = false;
    for (const Direction direction : both_directions)
        if (flow.protocols.recognised[direction] == ProtocolId::unknown)
            note_decision(flow, direction, ProtocolId::failed);
    stop_parsing(flow);
    ++unrecognised_flows_[static_cast<std::size_t>(Transport::tcp)];
}

void AppLayer::read_datagram(TrackedFlow& flow, PacketContext& context) {
    FlowProtocols& protocols = flow.protocols;
    if (protocols.recognised[context.direction] == ProtocolId::unknown) {
        const bool is_first = protocols.current == ProtocolId::unknown;
        auto [recognition, protocol] = recognise(flow, context.direction, context.packet.payload,
                                                 is_first && stream_.midstream);
        if (recognition == Recognition::reversed && is_first) swap_roles(flow, context);
        if (is_protocol(protocols.current)) {
            if (!is_protocol(protocol)) protocol = protocols.current;
            if (protocol != protocols.current)
                context.recognition_events.raise("APPLAYER_MISMATCH_PROTOCOL_BOTH_DIRECTIONS");
        } else if (is_protocol(protocol)) {
            start(flow, protocol);
        } else if (is_first) {
            protocols.current = ProtocolId::failed;
            ++unrecognised_flows_[static_cast<std::size_t>(Transport::udp)];
        }
        // A later datagram may tell more, as after NFS's ping.
        if (recognition != Recognition::undecided || is_protocol(protocol))
            protocols.recognised[context.direction] = protocol;
        flow.protocol_just_decided = {true, true};
    }
    if (flow.dormant) open_parser(flow, connection_of(flow));
    if (flow.parser_state && !flow.parser_state->has_ended() && !context.packet.payload.empty())
        feed(flow, context.direction, context);
}

void AppLayer::read_stream(TrackedFlow& flow, Direction direction, PacketContext& context) {
    if (!flow.tcp->stream(direction).wants_parsing ||
        (flow.parser_state && flow.parser_state->conversation.requests.switch_protocol))
        return;
    if (flow.protocols.recognised[direction] == ProtocolId::unknown &&
        !decide_stream_protocol(flow, direction, context))
        return;
    if (flow.tcp->stream(direction).wants_parsing) feed(flow, direction, context);
}

bool AppLayer::decide_stream_protocol(TrackedFlow& flow, Direction& direction,
                                      PacketContext& context) {
    TcpSession& tcp = *flow.tcp;
    const TcpStream& stream = tcp.stream(direction);
    const bool flow_ends = context.packet.layer->origin == Origin::flow_end;
    const std::uint64_t limit = tcp.parse_limit(direction, flow_ends);
    const Bytes bytes = stream.unparsed(limit);
    const bool other_is_known = is_protocol(flow.protocols.recognised[opposite(direction)]);
    const bool before_gap = stream.gap_after(bytes.size(), limit) > 0;
    if (bytes.empty() && !before_gap)
        return other_is_known && (flow_ends || tcp.tracker.state() == TcpState::closed);

    if (take_announced_protocol(flow)) return true;

    Recogniser::Answer answer;
    if (!bytes.empty() && (!flow.unrecognised[direction] || other_is_known))
        answer = recognise(flow, direction, bytes, tcp.tracker.is_midstream());
    if (answer.recognition == Recognition::undecided && !before_gap &&
        bytes.size() < longest_undecided && !(other_is_known && flow_ends))
        return false;
    if (answer.recognition == Recognition::reversed) {
        if (!tcp.tracker.is_midstream() || other_is_known)
            return do_without_recognition(flow, direction, context);
        swap_roles(flow, context);
        direction = opposite(direction);
    }
    if (answer.recognition < Recognition::yes)
        return do_without_recognition(flow, direction, context);
    return take_stream_protocol(flow, direction, answer.protocol, context);
}

bool AppLayer::may_announce(const TrackedFlow& flow) const {
    const ProtocolId protocol = flow.protocols.current;
    if (protocol == ProtocolId::unknown || flow.switching) return flow.tcp || stream_.midstream;
    return is_protocol(protocol) && recogniser_.protocols[protocol].foresee != nullptr;
}

bool AppLayer::take_announced_protocol(TrackedFlow& flow) {
    if (flow.protocols.current != ProtocolId::unknown) return false;
    if (is_protocol(flow.protocols.expected)) {
        start_as_announced(flow, flow.protocols.expected);
        return true;
    }
    // The turn that it takes to ask is spared for a service that is known.
    if (flow.plain_port != 0) return false;
    std::optional<Expectations::Announcement> announced =
        flow.depth == 0 ? expectations_.take(flow) : expectations_.take_decrypted(flow);
    if (!announced) return false;
    flow.parent = announced->parent;
    flow.announcement = make_owned<ByteBuffer>(memory_, memory_, announced->note);
    start_as_announced(flow, announced->protocol);
    return true;
}

void AppLayer::start_as_announced(TrackedFlow& flow, ProtocolId protocol) {
    flow.protocols.expected = protocol;
    for (const Direction direction : both_directions) note_decision(flow, direction, protocol);
    start(flow, protocol);
    flow.protocols.expected = ProtocolId::unknown;
}

bool AppLayer::take_stream_protocol(TrackedFlow& flow, Direction direction, ProtocolId protocol,
                                    PacketContext& context) {
    const Direction other = opposite(direction);
    note_decision(flow, direction, protocol);
    if (flow.parser_state) {
        if (protocol != flow.protocols.current)
            context.recognition_events.raise("APPLAYER_MISMATCH_PROTOCOL_BOTH_DIRECTIONS");
        return true;
    }
    const bool from_start =
        !flow.tcp->tracker.is_midstream() && !flow.tcp->tracker.is_one_sided() && !flow.switching;
    if (recogniser_.protocols[protocol].client_speaks_first &&
        flow.first_speaker == Direction::to_client && from_start)
        context.recognition_events.raise("APPLAYER_WRONG_DIRECTION_FIRST_DATA");
    if (flow.switching && is_protocol(flow.protocols.expected) &&
        protocol != flow.protocols.expected) {
        context.recognition_events.raise("APPLAYER_UNEXPECTED_PROTOCOL");
        if (recogniser_.protocols.name_of(flow.protocols.expected) == "tls")
            context.recognition_events.raise("APPLAYER_NO_TLS_AFTER_STARTTLS");
    }
    start(flow, protocol);
    // What was said first has been waiting for this.
    if (flow.first_speaker == other) read_stream(flow, other, context);
    return true;
}

bool AppLayer::do_without_recognition(TrackedFlow& flow, Direction direction,
                                      PacketContext& context) {
    if (flow.parser_state) {
        context.recognition_events.raise("APPLAYER_DETECT_PROTOCOL_ONLY_ONE_DIRECTION");
        note_decision(flow, direction, ProtocolId::failed);
        return true;
    }
    flow.unrecognised[direction] = true;
    const std::size_t waiting =
        flow.tcp->stream(direction).bytes.end() - flow.tcp->stream(direction).bytes.start();
    const bool too_long = waiting > (flow.switching ? longest_undecided : longest_unrecognised);
    if (too_long && !flow.switching)
        context.recognition_events.raise("APPLAYER_PROTO_DETECTION_SKIPPED");
    if (too_long || flow.unrecognised[opposite(direction)]) give_up(flow);
    return false;
}

void AppLayer::switch_protocol(TrackedFlow& flow) const {
    Requests::Switch request = std::move(flow.parser_state->conversation.requests.switch_protocol)
                                   .value_or(Requests::Switch{});
    const ProtocolList::Entry* expected = recogniser_.protocols.find(request.expected);
    if (expected != nullptr && !expected->enabled()) {
        flow.parser_state->conversation.requests.switch_protocol.reset();
        stop_parsing(flow);
        return;
    }
    flow.protocols = {.current = flow.protocols.current,
                      .original = flow.protocols.current,
                      .expected = expected != nullptr ? expected->id : ProtocolId::unknown};
    flow.parser_state.reset();
    flow.unrecognised = {};
    flow.first_speaker.reset();
    flow.switch_port = request.port;
    flow.announcement = make_owned<ByteBuffer>(memory_, std::move(request.note));
    flow.switching = true;
    for (const Direction direction : both_directions) {
        flow.tcp->stream(direction).look_back = 0;
        flow.tcp->stream(direction).framed_from = UINT64_MAX;
    }
}

}  // namespace hornbill
