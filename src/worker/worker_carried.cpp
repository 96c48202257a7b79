// The stream that a protocol carries. It is a channel of the flow, with a TCP session of its own.
// Each piece is inspected as a packet with that payload, and each packet of the carrier as a bare
// acknowledgement. So parsers, rules and logs meet what they would meet in the clear.
#include <utility>

#include "worker/worker.h"

namespace hornbill {
namespace {

// The headers are the carrier's, if that goes the same way.
Packet inner_packet(const Layer& layer, const PacketContext& carrier, Direction direction,
                    Bytes payload) {
    Packet packet = direction == carrier.direction ? carrier.packet : Packet{layer};
    packet.layer = &layer;
    packet.vlans = carrier.packet.vlans;
    packet.ends = carrier.flow->endpoints(direction);
    packet.headers.raise("tcp");
    packet.events = {};
    packet.payload = payload;
    if (!payload.empty()) packet.tcp.flags = tcp_flag::ack | tcp_flag::psh;
    return packet;
}

void pass_outward(const PacketContext& inner, PacketContext& carrier) {
    const Verdict& verdict = inner.verdict;
    carrier.verdict.mark.add(verdict.mark);
    const bool is_turned = inner.direction != carrier.direction;
    Rejected whom = verdict.rejected;
    if (is_turned && (whom == Rejected::source || whom == Rejected::destination))
        whom = whom == Rejected::source ? Rejected::destination : Rejected::source;
    carrier.verdict.reject(whom);
    if (!verdict.dropped) return;
    carrier.verdict.drop(*verdict.dropped);
    // A segment that is sent again is not decrypted again, and would pass.
    carrier.flow->decide(FlowAction::drop);
}

void note_cuts(Channel& inner, const Conversation& outer) {
    for (const Direction direction : both_directions)
        inner.is_cut[direction] = outer.carried->is_cut[direction] || outer.failure != nullptr;
}

bool goes_on(const TrackedFlow& flow) {
    return !flow.is_dropped() && flow.state != FlowState::bypassed;
}

}  // namespace

void Worker::inspect_carried(TrackedFlow& flow, PacketContext& carrier) {
    ParserState& outer = *flow.parser_state;
    Carried& carried = *outer.conversation.carried;
    if (carried.is_waiting && logging_.is_live) waiting_.try_emplace(flow.first_serial, &flow);
    for (const Carried::Piece& piece : carried.pieces) {
        if (!goes_on(flow)) break;
        if (piece.bytes.empty()) {
            end_inner_streams(flow, carrier.packet.time());
            outer.inner.reset();
        } else if (outer.inner || open_inner_channel(flow)) {
            inspect_inside(flow, carrier, piece.direction, piece.bytes.view());
        }
    }
    {
        const MemoryMeter meter{parser_memory_, outer.held};
        carried.pieces.clear();
    }
    if (!outer.inner || !goes_on(flow) || carrier.packet.layer->origin == Origin::flow_end) return;
    inspect_inside(flow, carrier, carrier.direction, {});

    // What nothing will read is not decrypted.
    const TcpSession& inner = *outer.inner->tcp;
    for (const Direction direction : both_directions)
        flow.tcp->stream(direction).reached_depth |= inner.stream(direction).reached_depth;
    if (!inner.stream(Direction::to_server).is_wanted() &&
        !inner.stream(Direction::to_client).is_wanted() && !outer.has_ended())
        AppLayer::stop_parsing(flow);
}

bool Worker::open_inner_channel(TrackedFlow& flow) {
    Owned<Channel>& inner = flow.parser_state->inner;
    inner = app_.make_inner_channel(flow, pool_);
    if (!inner) return false;
    inner->tcp = make_owned<TcpSession>(pool_, tcp_, pool_);
    if (flow.depth == 0 && !std::exchange(flow.was_decrypted, true))
        ++counters_["decryption.flows"];
    return true;
}

void Worker::inspect_inside(TrackedFlow& flow, PacketContext& carrier, Direction direction,
                            Bytes payload) {
    const ParserState& outer = *flow.parser_state;
    const bool is_bare = payload.empty();
    TcpSession& tcp = *outer.inner->tcp;
    // It must not close before it has had all its bytes.
    tcp.tracker.mirror(flow.tcp->tracker, is_bare && !outer.conversation.carried->is_waiting);
    if (is_bare) note_cuts(*outer.inner, outer.conversation);
    const Descent descent{flow};

    Layer layer = *carrier.packet.layer;
    if (layer.origin == Origin::flow_end) layer.origin = Origin::protocol_change;
    const Packet packet = inner_packet(layer, carrier, direction, payload);
    chunks_.clear();
    PacketContext context{packet, chunks_};
    set_in_flow(context, flow, direction).established = true;
    context.verdict.exempt = carrier.verdict.exempt;
    context.payload_hidden = flow.payload_hidden;
    if (!is_bare) {
        context.stream_offset = tcp.append(direction, payload, context.stream_events);
        if (!flow.first_speaker) flow.first_speaker = direction;
    }
    for (const Direction each : {opposite(direction), direction}) {
        const bool is_acknowledged = is_bare || each != direction;
        const bool has_news = is_acknowledged && tcp.acknowledge_all(each);
        const bool is_at_once = !is_acknowledged && settings_.streams.inline_inspection;
        const bool ends = tcp.stream(each).reached_depth || flow.is_cut[each] ||
                          (is_bare && outer.finished[each]);
        if (has_news || is_at_once || ends) read_stream(flow, each, context);
    }
    inspect_in_flow(flow, context);
    stream_events_.count_each(context.stream_events);
    pass_outward(context, carrier);
}

void Worker::end_inner_streams(TrackedFlow& flow, Time now) {
    const ParserState& outer = *flow.parser_state;
    if (!outer.inner || !goes_on(flow)) return;
    note_cuts(*outer.inner, outer.conversation);
    const Descent descent{flow};
    end_streams(flow, now);
}

// A quiet flow has no packet on which its parser could retry.
void Worker::wake_waiting_flows(const Batch::TickItem& item) {
    const Position position{item.serial, Position::after_flows + 1 + index_};
    gate_.move(index_, position);
    for (const auto& [serial, flow] : std::exchange(waiting_, {})) {
        logging_.source_name = *flow->file_name;
        for (const Direction direction : both_directions) {
            if (!goes_on(*flow)) break;
            const PseudoPacket pseudo{*flow, direction, Origin::protocol_change, item.tick.time};
            chunks_.clear();
            PacketContext context{pseudo.packet, chunks_};
            set_in_flow(context, *flow, direction).established = true;
            context.payload_hidden = flow->payload_hidden;
            inspect_in_flow(*flow, context);
        }
    }
    logging_.source_name = *file_name_;
    logging_.events->place(position);
}

}  // namespace hornbill
