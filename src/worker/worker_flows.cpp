// How a worker's flows begin and end.
#include <algorithm>

#include "output/run_totals.h"
#include "worker/worker.h"

namespace hornbill {
namespace {

bool starts_anew(const TrackedFlow& flow, const Packet& packet) {
    if (!packet.is_tcp() || !packet.tcp.has(tcp_flag::syn)) return false;
    if (flow.tcp) return flow.tcp->tracker.is_replaced_by(packet, flow.direction_of(packet.ends));
    return !packet.tcp.has(tcp_flag::ack | tcp_flag::fin | tcp_flag::rst);
}

// It may be the first packet of another capture point, whose clock is ahead.
bool is_first_answer(const TrackedFlow& flow, const Packet& packet) {
    return flow.tcp && flow.traffic[flow.direction_of(packet.ends)].packets == 0;
}

bool answers_stray(const TrackedFlow& flow, const Packet& packet) {
    return flow.tcp && flow.tcp->tracker.has_strays() && packet.is_tcp() &&
           flow.tcp->tracker.answers_stray(packet, flow.direction_of(packet.ends));
}

bool needs_pseudo_packet(const TrackedFlow& flow, Direction direction, bool detects) {
    const TcpTracker& tracker = flow.tcp->tracker;
    if (tracker.is_established() && tracker.state() != TcpState::closed) return true;
    if (flow.tcp->stream(direction).has_work_left()) return true;
    if (flow.parser_state && !flow.parser_state->conversation.frames.marked[direction].empty())
        return true;
    return flow.parser_state &&
           std::ranges::any_of(flow.parser_state->conversation.transactions,
                               [&](const Transaction& transaction) {
                                   return !flow.parser_state->has_ended() ||
                                          (detects && !transaction.notes.inspected[direction]);
                               });
}

// Whether the capture lacks one direction of a connection. A scan is not answered either, but it
// acknowledges nothing and sends no more than a packet or two.
bool is_half_connection(const TrackedFlow& flow) {
    const std::uint64_t sent = flow.traffic.to_server.packets, got = flow.traffic.to_client.packets;
    if (std::min(sent, got) > 0 || sent + got < 3) return false;
    if (!flow.tcp) return flow.lacks_handshake;
    const Direction seen = sent > 0 ? Direction::to_server : Direction::to_client;
    return (flow.tcp->tracker.senders[seen].flags_seen & tcp_flag::ack) != 0;
}

}  // namespace

TrackedFlow* Worker::flow_of(const Prepared& prepared) {
    const Packet& packet = prepared.packet;
    bool agreed = false;
    if (TrackedFlow* flow = flows_.find(*prepared.key, prepared.hash)) {
        const bool stale = flows_.is_stale(*flow, packet.time()) && !is_first_answer(*flow, packet);
        agreed = answers_stray(*flow, packet);
        if (!stale && !agreed && !starts_anew(*flow, packet)) [[likely]]
            return flow;
        if (!stale) ++counters_["flow.tcp_reuse"];
        end_flow(*flow, stale ? FlowEnd::timeout : FlowEnd::tcp_reuse, packet.time());
    }
    if (is_icmp_error(packet)) return nullptr;
    if (!admits_newcomer(Among::all)) {
        ++counters_["flow.memcap"];
        return nullptr;
    }
    TrackedFlow& flow = start_flow(*prepared.key, packet, prepared.item.serial);
    flow.is_agreed = agreed;
    return &flow;
}

TrackedFlow& Worker::start_flow(const FlowKey& key, const Packet& packet, std::uint64_t serial) {
    ++counters_["flow.total"];
    if (packet.is_tcp()) ++counters_["flow.tcp"];
    if (packet.is_udp()) ++counters_["flow.udp"];
    if (packet.is_icmp())
        ++(packet.ends.protocol == ip_protocol::icmp ? counters_["flow.icmpv4"]
                                                     : counters_["flow.icmpv6"]);
    TrackedFlow& flow = flows_.insert(key, packet, serial, pool_);
    // A tunnel's ends say nothing of the networks that rules look between.
    if (packet.is_outer()) {
        ++counters_["unseen.outer_flows"];
    } else {
        const Networks& networks = settings_.outputs.networks;
        if (passes_by(flow.ends, networks.home.get())) ++counters_["unseen.outside_home_net"];
        if (passes_by(flow.ends, networks.external.get()))
            ++counters_["unseen.outside_external_net"];
    }
    if (settings_.outputs.logs_ethernet)
        flow.senders_macs = make_owned<PerDirection<MacAddresses>>(pool_);
    return flow;
}

bool Worker::start_session(TrackedFlow& flow, PacketContext& context) {
    // It is not midstream for having been refused a session.
    if (flow.exceptions[index_of(Exception::session_memcap)] == Policy::pass_flow) return false;
    const TcpFields& header = context.packet.tcp;
    const bool is_midstream =
        !flow.is_agreed && !header.has(tcp_flag::rst) && header.has(tcp_flag::ack | tcp_flag::fin);
    const Policy policy = is_midstream
                              ? enforcer_.apply(Exception::midstream, flow, context.verdict)
                              : Policy::ignore;
    const bool starts =
        std::exchange(flow.is_agreed, false) ||
        TcpTracker::starts_session(context.packet, settings_.streams, context.stream_events);
    if (!starts || (policy != Policy::ignore && policy != Policy::pass_flow)) {
        if (header.has(tcp_flag::rst | tcp_flag::fin)) refuse_segment(context);
        if (!context.packet.payload.empty() && !std::exchange(flow.lacks_handshake, true))
            ++counters_["unseen.no_handshake"];
        return false;
    }
    if (!admits_newcomer(Among::sessions)) {
        ++tcp_.counters["tcp.ssn_memcap_drop"];
        enforcer_.apply(Exception::session_memcap, flow, context.verdict);
        return false;
    }
    const bool is_syn_ack = header.has(tcp_flag::syn) && header.has(tcp_flag::ack);
    if (header.has(tcp_flag::syn) && is_syn_ack == (context.direction == Direction::to_server)) {
        flow.swap_all_roles();
        context.direction = opposite(context.direction);
    }
    ++tcp_.counters["tcp.sessions"];
    ++sessions_;
    flow.has_session = true;
    if (is_midstream) ++tcp_.counters["tcp.midstream_pickups"];
    flow.tcp = make_owned<TcpSession>(pool_, tcp_, pool_);
    context.tcp = flow.tcp.get();
    if (!outputs_[Output::Topic::stream].empty())
        for (const Direction direction : both_directions) flow.tcp->stream(direction).logged = 0;
    if (settings_.outputs.logs_some_packets())
        flow.backlog = make_owned<PacketBacklog>(pool_, pool_);
    return true;
}

void Worker::handle(const Batch::TickItem& item) {
    if (detector_) detector_->advance(item.tick);
    app_.advance(item.tick);
    flows_.advance(item.tick, ending_);
    end_listed_flows(item);
    if (!waiting_.empty()) wake_waiting_flows(item);
    flows_.for_each_newly_idle(Seconds{3}, [&](TrackedFlow& flow) {
        for (Channel* each = &flow; each != nullptr; each = each->inner()) trim(flow, *each);
    });
    make_room_after(item);
}

// Most flows are idle, so it is their size that decides how much memory a run takes.
void Worker::trim(const TrackedFlow& flow, Channel& channel) const {
    if (!channel.tcp) return;
    const bool keeps_context = settings_.streams.inline_inspection ||
                               settings_.outputs.alerts_show_streams || flow.backlog;
    for (const Direction direction : both_directions) {
        TcpStream& stream = channel.tcp->stream(direction);
        if (detector_ && !keeps_context) {
            const Bytes kept = stream.looked_back_at(channel.tcp->acknowledged(direction));
            stream.bytes.release_before(stream.bytes.start() +
                                        detector_->ruleset().look_back(direction).needless(kept));
        }
        stream.bytes.shrink();
    }
    if (!channel.parser_state) return;
    const MemoryMeter meter{parser_memory_, channel.parser_state->held};
    TransactionList& transactions = channel.parser_state->conversation.transactions;
    for (const Transaction& transaction : transactions) {
        for (const Owned<File>& file : transaction.files) file->content.shrink();
        for (const Direction direction : both_directions)
            if (Body* body = transactions.touch(transaction).body(direction)) body->shrink();
    }
}

void Worker::close_flows(const Batch::TickItem& closing) {
    flows_.list_all(ending_);
    end_listed_flows(closing);
    // The last counters must have what deferred changes have come to.
    if (index_ != 0) return;
    gate_.move(index_, {closing.serial + 1});
    gate_.wait_for_turn(index_);
}

void Worker::end_listed_flows(const Batch::TickItem& item) {
    serial_ = item.serial;
    const auto first_serial_of = [&](std::size_t index) {
        return index < ending_.size() ? ending_[index]->first_serial : UINT64_MAX;
    };
    const std::size_t between_pauses = std::max<std::size_t>(4096 / batch_->shares.size(), 128);
    std::size_t next = 0;
    for (std::uint64_t limit = 0; limit < UINT64_MAX;) {
        limit = UINT64_MAX;
        if (item.is_crowded) {
            gate_.rest(index_,
                       {item.serial, std::min(first_serial_of(next), Position::after_flows)});
            limit = pause_(first_serial_of(next + between_pauses));
        }
        for (; next < ending_.size() && first_serial_of(next) < limit; ++next)
            end_listed_flow(next, item);
    }
}

void Worker::end_listed_flow(std::size_t index, const Batch::TickItem& item) {
    if (index + 4 < ending_.size()) prefetch(ending_[index + 4], sizeof(TrackedFlow));
    if (index + 2 < ending_.size()) {
        const TrackedFlow& soon = *ending_[index + 2];
        flows_.prefetch_slot(soon.key);
        if (soon.tcp) prefetch(soon.tcp.get(), sizeof(TcpSession));
    }
    TrackedFlow& flow = *ending_[index];
    const Position position{item.serial, flow.first_serial};
    gate_.move(index_, position);
    const bool is_cut_short = batch_->closing && !flows_.is_overdue(flow);
    end_flow(flow, is_cut_short ? FlowEnd::shutdown : FlowEnd::timeout, item.tick.time);
    logging_.events->place(position);
}

void Worker::end_streams(TrackedFlow& flow, Time now) {
    chunks_.clear();
    const auto is_needed = [&](Direction direction) {
        return flow.tcp ? needs_pseudo_packet(flow, direction, detector_.has_value())
                        : app_.holds_files(flow);
    };
    const bool client = is_needed(Direction::to_server);
    const bool server = is_needed(Direction::to_client);
    if (client)
        inspect_pseudo_packet(flow, Direction::to_server, Origin::flow_end, now,
                              server ? Finality::none : Finality::last_look);
    if (server)
        inspect_pseudo_packet(flow, Direction::to_client, Origin::flow_end, now,
                              Finality::last_look);
    if (flow.inner() != nullptr) end_inner_streams(flow, now);
}

void Worker::end_flow(TrackedFlow& flow, FlowEnd reason, Time now) {
    if (&flow == quiet_.flow) quiet_ = {};
    logging_.source_name = *flow.file_name;
    const std::uint64_t present_frame = std::exchange(logging_.frame, flow.frame);
    if ((flow.tcp || flow.parser_state) && flow.state != FlowState::bypassed && !flow.is_dropped())
        end_streams(flow, now);
    if (!waiting_.empty()) waiting_.erase(flow.first_serial);
    log_flow(flow, reason, now);
    if (is_half_connection(flow) && !settings_.streams.one_sided) {
        RunTotals::note_half(logging_.events->text_for(settings_.outputs.run_totals_lane()), flow);
        // That, it turns out, is why it had no handshake.
        if (flow.lacks_handshake) --counters_["unseen.no_handshake"];
    }
    constexpr std::array<Counter, 4> by_state{"flow.end.state.new", "flow.end.state.established",
                                              "flow.end.state.closed",
                                              "flow.end.state.local_bypassed"};
    ++counters_[by_state[static_cast<std::size_t>(flow.state)]];
    ++counters_["flow.recycler.recycled"];
    if (reason == FlowEnd::timeout) ++counters_["flow.wrk.flows_evicted"];
    if (flow.tcp) {
        if (is_half_connection(flow)) ++counters_["tcp.asymmetric_sessions"];
        ++final_tcp_states_[static_cast<std::size_t>(flow.tcp->tracker.state())];
        counters_["unseen.refused_segments"] += flow.tcp->refused_segments();
        --sessions_;
    }
    logging_.source_name = *file_name_;
    logging_.frame = present_frame;
    flows_.erase(flow);
}

}  // namespace hornbill
