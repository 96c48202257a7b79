// The way of one packet.
#include "worker/worker.h"

#include <algorithm>

#include "worker/elephants.h"

namespace hornbill {
namespace {

FlowState flow_state_of(TcpState state) {
    if (state >= TcpState::last_ack) return FlowState::closed;
    return state >= TcpState::established ? FlowState::established : FlowState::fresh;
}

// Whether rules have seen all that there is of a transaction, and none awaits more.
bool is_spent(const Transaction& transaction) {
    const Transaction::Notes& notes = transaction.notes;
    return transaction.files.empty() && std::ranges::none_of(both_directions, [&](Direction each) {
               return notes.changed[each] || notes.pace[each].is_behind() ||
                      std::ranges::any_of(notes.partial_matches[each], &PartialMatch::is_open);
           });
}

// Whether rules have yet to see the last of a file that goes in this direction.
bool has_unseen_file(const Transaction& transaction, Direction direction) {
    return !transaction.notes.inspected[direction] &&
           std::ranges::any_of(transaction.files, [&](const Owned<File>& file) {
               return file->direction() == direction && !file->notes.logged;
           });
}

std::optional<Direction> first_speaker(const TcpSession::Delivery& delivery, Direction sender) {
    if (delivery.recovered[opposite(sender)]) return opposite(sender);
    return delivery.offset || delivery.recovered[sender] ? std::optional{sender} : std::nullopt;
}

// Whether the flow of a tunnel wants nothing of a packet with these ends but its count.
bool only_counts(const TrackedFlow& flow, const Endpoints& ends) {
    return flow.state != FlowState::bypassed && !flow.is_dropped() && !flow.parser_state &&
           !flow.dormant && !flow.notes.tallies && !flow.senders_macs &&
           (ends.protocol != ip_protocol::udp ||
            flow.protocols.recognised[flow.direction_of(ends)] != ProtocolId::unknown);
}

constexpr std::size_t at_once = 16;  // packets whose memory is asked for together
constexpr std::size_t headers_ahead = at_once + 4;

using Indexes = std::span<const std::uint32_t>;  // of a batch's items

Indexes some_of(Indexes indexes) { return indexes.first(std::min(at_once, indexes.size())); }
Indexes rest_of(Indexes indexes) { return indexes.subspan(some_of(indexes).size()); }

// Asks for one more packet's headers, and for an item further on. In bursts, these requests leave
// most of the wait when the bytes are in no cache, so they are made between the packets.
void prefetch_next(const Batch& batch, Indexes& unasked) {
    if (unasked.empty()) return;
    if (const Batch::Item& item = batch.items[unasked.front()]; item.likeness == 0)
        prefetch(first(item.layer.bytes, 192));
    if (unasked.size() > at_once) prefetch(&batch.items[unasked[at_once]], sizeof(Batch::Item));
    unasked = unasked.subspan(1);
}

}  // namespace

Worker::PseudoPacket::PseudoPacket(const Flow& flow, Direction direction, Origin origin, Time now)
    : layer{.bytes = {}, .time = now, .vlans = flow.vlans, .origin = origin} {
    packet.ends = flow.endpoints(direction);
    if (flow.ends.protocol == ip_protocol::tcp) packet.headers.raise("tcp");
}

PacketContext& Worker::set_in_flow(PacketContext& context, TrackedFlow& flow, Direction direction) {
    context.flow = &flow;
    context.variables = &flow.notes.variables;
    context.protocols = &flow.protocols;
    context.tcp = flow.tcp.get();
    context.direction = direction;
    context.is_decrypted = flow.depth > 0;
    return context;
}

Worker::Worker(const Settings& settings, const Recogniser& recogniser, const Ruleset* rules,
               SharedState& shared, MemoryBudget& budget, std::size_t index, Pause pause)
    : settings_{settings},
      gate_{shared.gate},
      index_{index},
      pause_{std::move(pause)},
      accounts_{budget, gate_, index},
      pool_{budget.spare_for_a_pool()},
      parser_memory_{budget.spare_for_a_pool()},
      tcp_{settings.streams, budget.spare_for_a_pool()},
      app_{recogniser, settings.streams, parser_memory_, shared, index, serial_},
      flows_{settings.flows, pool_, budget.flows_for_a_worker()},
      enforcer_{settings.flows},
      detection_{shared, index},
      logging_{settings.outputs, settings.decoder, StoreNumbers{shared, index}} {
    if (settings.outputs.forced_file_needs.type) typer_.emplace(settings.outputs.magic_database);
    if (rules != nullptr) detector_.emplace(*rules, settings.detection, detection_);
}

void Worker::adopt(const RuleIdMap& id_map) {
    detector_.emplace(id_map.ruleset, settings_.detection, detection_);
    flows_.for_each([&](const TrackedFlow& flow) {
        for (const Channel* each = &flow; each != nullptr && each->parser_state;
             each = each->inner()) {
            TransactionList& transactions = each->parser_state->conversation.transactions;
            for (const Transaction& transaction : transactions)
                id_map.carry_over(transactions.touch(transaction));
        }
    });
}

void Worker::work(Batch& batch) {
    batch_ = &batch;
    logging_.events = &batch.events[index_];
    logging_.is_live = batch.block.is_live;
    name_source(batch.block.file_name);
    names_frames_ =
        !batch.block.is_live && is_on(settings_.outputs.locates_alerts, batch.block.is_renumbered);
    const std::span interfaces{batch.block.interfaces};
    quiet_ = {};
    const Indexes share = batch.shares[index_].indexes;
    auto tick = batch.ticks.begin();
    auto hint = batch.hints.begin();
    const auto note_hints = [&](std::uint64_t serial) {
        for (; hint != batch.hints.end() && hint->serial <= serial; ++hint) app_.note(*hint);
    };
    const auto catch_up = [&](std::uint64_t serial) {
        for (; tick != batch.ticks.end() && tick->serial < serial; ++tick) {
            note_hints(tick->serial);
            handle(*tick);
        }
        note_hints(serial);
    };
    Indexes unasked = share;
    for (std::size_t count = 0; count < headers_ahead; ++count) prefetch_next(batch, unasked);
    for (Indexes rest = share; !rest.empty(); rest = rest_of(rest)) {
        prepare_some(rest);
        auto prepared = prepared_.begin();
        for (const std::uint32_t index : some_of(rest)) {
            const Batch::Item& item = batch.items[index];
            prefetch_next(batch, unasked);
            catch_up(item.serial);
            gate_.move(index_, {item.serial});
            if (!interfaces.empty()) [[unlikely]]
                name_source(*interfaces[item.layer.number - batch.first_packet]);
            item.likeness == 0 ? handle(*prepared++) : handle_outer(item);
            logging_.events->place({item.serial});
        }
    }
    catch_up(UINT64_MAX);
    if (batch.closing) close_flows(*batch.closing);
    rest_accounts();
}

void Worker::name_source(const std::string& name) {
    if (file_name_ && *file_name_ == name) return;
    const auto known =
        std::ranges::find_if(interface_names_, [&](const auto& each) { return *each == name; });
    if (known != interface_names_.end()) {
        file_name_ = *known;
    } else {
        file_name_ = std::make_shared<const std::string>(name);
        if (batch_->block.is_live) interface_names_.push_back(file_name_);
    }
    logging_.source_name = *file_name_;
}

// Most of a packet's time would go to waiting for memory: its bytes, which the reader's core has,
// the slot of its flow, the flow, and the flow's parts. So each is asked for for several packets at
// once, and they all come in the time of one.
void Worker::prepare_some(Indexes indexes) {
    prepared_.clear();
    for (const std::uint32_t index : some_of(indexes)) {
        const Batch::Item& item = batch_->items[index];
        if (item.likeness != 0) continue;
        Prepared& prepared = prepared_.emplace_back(item, *batch_, settings_);
        if (prepared.key) prepared.hash = flows_.prefetch_slot(*prepared.key);
    }
    // Packets come in trains, and once is enough for each.
    for (std::uint64_t previous = 0; Prepared & prepared : prepared_)
        if (prepared.key && std::exchange(previous, prepared.hash) != prepared.hash)
            prepared.likely_flow = flows_.prefetch_flow(prepared.hash);
    const auto for_each_likely_flow = [&](auto visit) {
        for (const Prepared& prepared : prepared_)
            if (prepared.likely_flow != nullptr) visit(*prepared.likely_flow);
    };
    for_each_likely_flow([](const TrackedFlow& flow) {
        if (flow.tcp) prefetch(flow.tcp.get(), sizeof(TcpSession));
        if (flow.parser_state) prefetch(flow.parser_state.get(), sizeof(ParserState));
    });
    for_each_likely_flow([](const TrackedFlow& flow) {
        if (flow.parser_state) prefetch(flow.parser_state->parser.get(), 128);
        if (!flow.tcp) return;
        for (const Direction each : both_directions) flow.tcp->stream(each).bytes.prefetch_end();
    });
}

Worker::Prepared::Prepared(const Batch::Item& of, const Batch& batch, const Settings& settings)
    : item{of},
      packet{batch.packet_of(of, settings.decoder)},
      key{FlowKey::of(packet, settings.flows, batch.block.flow_space)} {}

// A traffic mirror sends a whole site's packets in one outer flow, which one worker must count. So
// once it is plain that no rule, parser or log wants such packets, they are not even decoded.
void Worker::handle_outer(const Batch::Item& item) {
    if (item.likeness == quiet_.likeness && !flows_.is_stale(*quiet_.flow, item.layer.time)) {
        quiet_.flow->count_another(item.layer, quiet_.direction);
        flows_.touch(*quiet_.flow);
        headers_.count_each(quiet_.headers);
        enforcer_.count({});
        return;
    }
    Prepared prepared{item, *batch_, settings_};
    if (prepared.key) prepared.hash = flows_.prefetch_slot(*prepared.key);
    handle(prepared);
    TrackedFlow* flow = prepared.key ? flows_.find(*prepared.key, prepared.hash) : nullptr;
    const Packet& packet = prepared.packet;
    if (flow != nullptr && only_counts(*flow, packet.ends) && passes_over_tunnel(packet))
        quiet_ = {flow, flow->direction_of(packet.ends), item.likeness, packet.headers};
}

bool Worker::passes_over_tunnel(const Packet& outer) const {
    return outputs_[Output::Topic::packet].empty() &&
           (!detector_ || detector_->ruleset().passes_over_tunnel(outer));
}

std::optional<Worker::OuterPackets> Worker::start_counting(const Layer& outer) const {
    const FlowSettings& flows = settings_.flows;
    if (flows.ips || flows.rates.bytes != 0 || settings_.outputs.logs_ethernet) return std::nullopt;
    const Packet packet = decode(outer, settings_.decoder);
    const std::optional<FlowKey> key = FlowKey::of(packet, flows);
    if (!key || !passes_over_tunnel(packet)) return std::nullopt;
    return OuterPackets{*key, packet.ends, packet.headers};
}

bool Worker::count(const OuterPackets& packets) {
    TrackedFlow* flow = flows_.find(packets.key);
    if (flow == nullptr || !only_counts(*flow, packets.ends) ||
        flows_.is_stale(*flow, packets.latest))
        return false;
    Flow::Traffic& traffic = flow->traffic[flow->direction_of(packets.ends)];
    traffic.packets += packets.count;
    traffic.bytes += packets.bytes;
    flow->last_seen = std::max(flow->last_seen, packets.latest);
    headers_.count_each(packets.headers, packets.count);
    return true;
}

void Worker::handle(const Prepared& prepared) {
    const Batch::Item& item = prepared.item;
    const Packet& packet = prepared.packet;
    headers_.count_each(packet.headers);
    if (!packet.events.empty()) decode_events_.count_each(packet.events);
    serial_ = item.serial;
    if (names_frames_)
        logging_.frame = batch_->block.frame_of(item.layer.number - batch_->first_packet);
    TrackedFlow* flow = prepared.key ? flow_of(prepared) : nullptr;
    const bool may_rewrite = settings_.flows.ips && settings_.streams.inline_inspection &&
                             flow != nullptr && flow->tcp && packet.is_tcp();
    const Layer* rewritten =
        may_rewrite ? rewriter_.rewrite(packet, *flow->tcp, flow->direction_of(packet.ends))
                    : nullptr;
    if (rewritten == nullptr) [[likely]] {
        PacketContext context{packet, chunks_};
        if (flow == nullptr) meet_exceptions_without_flow(prepared, context.verdict);
        judge(item, flow, context);
        return;
    }
    const Packet replacement = decode(*rewritten, settings_.decoder);
    PacketContext context{replacement, chunks_};
    context.verdict.rewritten = rewritten->bytes;
    context.stream_events.raise("reassembly_overlap_different_data");
    ++tcp_.counters["tcp.overlap_diff_data"];
    judge(item, flow, context);
}

void Worker::judge(const Batch::Item& item, TrackedFlow* flow, PacketContext& context) {
    chunks_.clear();
    context.payload_hidden = context.packet.is_tunnel();
    if (flow != nullptr) {
        if (flow == quiet_.flow) quiet_ = {};
        app_.check_hint(*flow, item.serial);
        handle(*flow, context);
        context.verdict.bypass = flow->state == FlowState::bypassed;
    } else {
        inspect(nullptr, context);
    }
    stream_events_.count_each(context.stream_events);
    enforcer_.count(context.verdict);
    batch_->note_verdict(index_, item, context.verdict);
    if (!is_within_accounts()) [[unlikely]]
        make_room(context.packet.time());
}

void Worker::handle(TrackedFlow& flow, PacketContext& context) {
    const Packet& packet = context.packet;
    const auto quoted = is_icmp_error(packet) ? quoted_endpoints(packet) : std::nullopt;
    set_in_flow(context, flow,
                quoted ? opposite(flow.direction_of(*quoted)) : flow.direction_of(packet.ends));
    context.payload_hidden = context.payload_hidden || flow.payload_hidden;
    flow.count(packet, context.direction);
    if (settings_.flows.rates.bytes != 0) [[unlikely]]
        track_rate(flow, context, settings_.flows.rates, counters_);
    if (file_name_ != flow.file_name && !(batch_->block.is_live && flow.file_name))
        flow.file_name = file_name_;
    if (names_frames_) flow.frame = static_cast<std::uint32_t>(logging_.frame);
    if (flow.state == FlowState::bypassed) {
        ++counters_["flow_bypassed.local_pkts"];
        counters_["flow_bypassed.local_bytes"] += packet.layer->bytes.size();
        for (Output* output : outputs_[Output::Topic::bypassed]) output->on_bypassed(context);
    } else if (flow.is_dropped()) {
        handle_in_dropped_flow(flow, context);
    } else if (quoted) {
        inspect(&flow, context);
    } else {
        handle_in_flow(flow, context);
    }
    flows_.touch(flow);
}

void Worker::handle_in_dropped_flow(TrackedFlow& flow, PacketContext& context) {
    context.verdict.drop(flow.action == FlowAction::drop ? DropReason::flow
                                                         : DropReason::flow_by_policy);
    if (flow.tcp)
        flow.tcp->tracker.senders[context.direction].flags_seen |= context.packet.tcp.flags;
    log_packet(context, no_findings_, nullptr);
}

void Worker::handle_in_flow(TrackedFlow& flow, PacketContext& context) {
    context.first_in_direction = !std::exchange(flow.inspected_once[context.direction], true);
    if (context.packet.is_tcp()) {
        follow_tcp(flow, context);
    } else {
        if (flow.inspected_once[opposite(context.direction)]) flow.state = FlowState::established;
        context.established = flow.state == FlowState::established;
        if (context.packet.is_udp() &&
            !(is_full_inline(accounts_.parsers) && holds_up_for_parser(flow, context)))
            app_.read_datagram(flow, context);
        if (flow.parser_state && app_.is_overfull(*flow.parser_state)) app_.abandon(flow);
    }
    if (is_full_inline(accounts_.parsers)) refuse_parser_of_newcomer(flow, context);
    inspect_in_flow(flow, context);
}

void Worker::inspect_in_flow(TrackedFlow& flow, PacketContext& context) {
    if (flow.is_waiting()) [[unlikely]]
        app_.retry(flow, context);
    if (flow.parser_state && std::exchange(flow.parser_state->has_failed, false))
        enforcer_.apply(Exception::parser_error, flow, context.verdict);

    Requests* requests = flow.parser_state ? &flow.parser_state->conversation.requests : nullptr;
    const bool bypass = requests != nullptr && requests->bypass;
    if (flow.tcp && requests != nullptr &&
        (std::exchange(requests->flush, false) || requests->switch_protocol || bypass)) {
        flush(flow, context, true);
        if (requests->switch_protocol && !bypass) app_.switch_protocol(flow);
        if (flow.is_dropped()) context.verdict.drop(DropReason::flow);
    }
    if (flow.tcp && detector_ && flow.is_inspected())
        flow.tcp->take_raw_chunks(context.packet, context.direction, context.stream_offset,
                                  chunks_);
    inspect(&flow, context);
    if (flow.carried() != nullptr) [[unlikely]]
        inspect_carried(flow, context);
    if (flow.parser_state && !flow.tcp) AppLayer::let_sleep(flow);
    if (flow.is_dropped()) {
        if (flow.tcp) flow.tcp->discard_streams();
        return;
    }
    if (bypass || (flow.tcp && settings_.streams.bypass_at_depth &&
                   flow.tcp->stream(context.direction).reached_depth))
        flow.state = FlowState::bypassed;
}

void Worker::follow_tcp(TrackedFlow& flow, PacketContext& context) {
    const Packet& packet = context.packet;
    const TcpFields& header = packet.tcp;
    Counters& counters = tcp_.counters;
    if (header.has(tcp_flag::syn))
        ++(header.has(tcp_flag::ack) ? counters["tcp.synack"] : counters["tcp.syn"]);
    if (header.has(tcp_flag::rst)) ++counters["tcp.rst"];
    if (header.has(tcp_flag::urg)) ++counters["tcp.urg"];

    context.established = flow.tcp && flow.tcp->tracker.is_established();
    if (!TcpSession::trusts_checksum(
            packet, settings_.streams.checksums,
            flow.tcp ? &flow.tcp->tracker.senders[context.direction] : nullptr)) {
        ++counters["tcp.invalid_checksum"];
        return;
    }
    if (!header.has(tcp_flag::ack) && header.acknowledgement != 0)
        context.stream_events.raise("pkt_broken_ack");
    if (header.has(tcp_flag::urg) && settings_.streams.urgent == UrgentPolicy::drop) {
        context.verdict.drop(DropReason::urgent_segment);
        return;
    }
    if (!flow.tcp && !start_session(flow, context)) return;

    TcpSession& tcp = *flow.tcp;
    tcp_.room = accounts_.streams.limit();
    if ((is_full_inline(accounts_.streams) && holds_up_for_streams(flow, context)) ||
        (is_full_inline(accounts_.parsers) && holds_up_for_parser(flow, context)))
        return;
    context.earlier_state = tcp.tracker.state();
    const bool ends_handshake = tcp.tracker.state() == TcpState::syn_recv;
    const TcpSession::Delivery delivery =
        tcp.receive(packet, context.direction, context.stream_events);
    flow.state = flow_state_of(tcp.tracker.state());
    // Rules get no other look at data that is read at once, as in a SYN or a flow's first packet.
    if ((ends_handshake && tcp.tracker.is_established() && !packet.payload.empty()) ||
        (delivery.offset && delivery.parse_own))
        context.established = true;
    if (delivery.invalid) refuse_segment(context);
    if (context.stream_events.has("reassembly_insert_memcap"))
        enforcer_.apply(Exception::reassembly_memcap, flow, context.verdict);
    context.stream_offset = delivery.offset;
    if (!flow.first_speaker) flow.first_speaker = first_speaker(delivery, context.direction);
    if (delivery.parse_acknowledged) read_stream(flow, opposite(context.direction), context);
    if (delivery.parse_own) read_stream(flow, context.direction, context);
}

// One acknowledgement may release more messages than a flow may hold. They are then inspected and
// logged in between, and only if that does not make room is the parser stopped.
void Worker::read_stream(TrackedFlow& flow, Direction direction, PacketContext& context) {
    const Direction own = context.direction;
    app_.read_stream(flow, direction, context);
    if (context.direction != own) direction = opposite(direction);
    while (flow.parser_state && app_.is_overfull(*flow.parser_state)) [[unlikely]] {
        flush(flow, context, false);
        if (app_.is_overfull(*flow.parser_state)) {
            app_.abandon(flow);
            flush(flow, context, true);
            flow.parser_state->conversation.transactions.clear();
        }
        app_.read_stream(flow, direction, context);
    }
}

void Worker::refuse_segment(PacketContext& context) const {
    if (!settings_.streams.drop_invalid) return;
    context.verdict.drop(DropReason::invalid_segment);
    context.payload_hidden = true;
}

void Worker::inspect(TrackedFlow* flow, PacketContext& context, Finality finality) {
    const Direction direction = context.direction;
    ParserState* parser_state =
        flow != nullptr && context.packet.ends.protocol == flow->ends.protocol
            ? flow->parser_state.get()
            : nullptr;
    if (flow != nullptr) {
        context.protocol_just_decided =
            std::exchange(flow->protocol_just_decided[direction], false);
        context.plain_port = flow->plain_port;
    }
    if (parser_state != nullptr) {
        context.conversation = &parser_state->conversation;
        context.transactions_due =
            std::exchange(parser_state->due[direction], false) || context.packet.is_pseudo();
    }
    const Findings& findings =
        detector_ && !context.verdict.exempt
            ? detector_->inspect(context, flow != nullptr ? &flow->notes : nullptr)
            : no_findings_;
    log_packet(context, findings, flow != nullptr ? flow->backlog.get() : nullptr);
    if (flow == nullptr) return;
    if (const auto& store = settings_.outputs.file_store;
        findings.stores_a_file && flow->tcp && store && store->stream_depth)
        flow->tcp->deepen(*store->stream_depth);
    if (parser_state != nullptr && context.transactions_due) {
        if (parser_state->conversation.frames.wanted != 0) log_frames(*flow, context);
        if (parser_state->has_ended()) finality = std::max(finality, Finality::parser_done);
        log_transactions(*flow, context, finality);
    }
    if (flow->tcp && flow->tcp->stream(direction).logged) log_stream(*flow, context);
    // What was sent before the encryption began is inspected up to the packet that shows it.
    const bool is_readable = !flow->payload_hidden || context.packet.is_pseudo();
    if (flow->tcp) flow->tcp->release(direction, detector_ && flow->is_inspected() && is_readable);
    if (context.verdict.bypass && !flow->is_dropped()) flow->state = FlowState::bypassed;
}

void Worker::log_transactions(TrackedFlow& flow, const PacketContext& context, Finality finality) {
    const Protocol& protocol = settings_.protocols[flow.protocols.current];
    const auto awaits_inspection = [&](const Transaction& transaction, Direction direction) {
        const bool silent =
            flow.tcp && flow.tcp->tracker.is_one_sided() && direction != context.direction;
        return detector_ && !transaction.notes.inspected[direction] &&
               transaction.only_direction != opposite(direction) && !silent;
    };
    // Once a file is logged, it is too late for a rule to have it stored.
    const Direction other = opposite(context.direction);
    const bool files_wait = finality == Finality::parser_done && settings_.outputs.file_store &&
                            detector_ && flow.is_inspected() && flow.parser_state->due[other];
    const MemoryMeter meter{parser_memory_, flow.parser_state->held};
    TransactionList& transactions = flow.parser_state->conversation.transactions;
    if (finality != Finality::none || context.packet.layer->origin == Origin::flow_end)
        transactions.touch_all();
    transactions.settle_due(context.direction, [&](Transaction& transaction) {
        using enum TransactionList::Fate;
        if (transaction.notes.logging_disabled)
            flow.parser_state->parser->logging_disabled(transaction);
        const bool final =
            finality != Finality::none && !(files_wait && has_unseen_file(transaction, other));
        log_transaction(context, transaction, final);
        if (flow.payload_hidden && flow.parser_state->has_ended() && is_spent(transaction) &&
            !settings_.detection.guess_transactions)
            return is_freed;
        if (protocol.is_complete(transaction) &&
            !awaits_inspection(transaction, Direction::to_server) &&
            !awaits_inspection(transaction, Direction::to_client) &&
            std::ranges::all_of(transaction.files,
                                [](const Owned<File>& file) { return file->notes.logged; }))
            return is_freed;
        return context.verdict.exempt ? stays_due : rests;  // rules have not seen an exempt packet
    });
}

void Worker::inspect_pseudo_packet(TrackedFlow& flow, Direction direction, Origin origin, Time now,
                                   Finality finality) {
    const PseudoPacket pseudo{flow, direction, origin, now};
    const Packet& packet = pseudo.packet;
    PacketContext context{packet, chunks_};
    set_in_flow(context, flow, direction).established = true;
    if (!flow.tcp) {
        app_.end_datagrams(flow, context);
        return inspect(&flow, context, finality);
    }
    ++tcp_.counters["tcp.pseudo"];
    if (origin == Origin::flow_end) read_stream(flow, direction, context);
    flow.tcp->stream(context.direction).inspect_now = true;
    if (detector_ && flow.is_inspected())
        flow.tcp->take_raw_chunks(packet, context.direction, std::nullopt, chunks_);
    inspect(&flow, context, finality);
    if (origin == Origin::flow_end && flow.carried() != nullptr) inspect_carried(flow, context);
    chunks_.clear();
}

// Has the transactions inspected and logged now, in Suricata's order; with `final`, for the last
// time.
void Worker::flush(TrackedFlow& flow, const PacketContext& cause, bool final) {
    const Direction earlier =
        settings_.streams.inline_inspection ? opposite(cause.direction) : cause.direction;
    const Time now = cause.packet.time();
    inspect_pseudo_packet(flow, earlier, Origin::protocol_change, now,
                          final ? Finality::parser_done : Finality::none);
    inspect_pseudo_packet(flow, opposite(earlier), Origin::protocol_change, now,
                          final ? Finality::last_look : Finality::none);
}

void Worker::add_costs_to(RuleProfile& profile) const {
    if (!detector_) return;
    const RuleProfile& own = detector_->profile();
    profile.resize(own.size());
    for (std::size_t id = 0; id < own.size(); ++id) profile[id] += own[id];
}

}  // namespace hornbill
