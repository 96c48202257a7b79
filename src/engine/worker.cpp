// The way of one packet.
#include "engine/worker.h"

#include <algorithm>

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

constexpr std::size_t at_once = 16;  // packets whose memory is asked for together

void prefetch_headers(std::span<const Batch::Item> items) {
    for (const Batch::Item& item : items.first(std::min(at_once, items.size())))
        prefetch(first(item.layer.bytes, 192));
    const auto later = items.subspan(std::min(at_once, items.size()));
    prefetch(later.data(), std::min(at_once, later.size()) * sizeof(Batch::Item));
}

Subject& set_in_flow(Subject& subject, TrackedFlow& flow, Direction direction) {
    subject.flow = &flow;
    subject.variables = &flow.notes.variables;
    subject.protocols = &flow.protocols;
    subject.tcp = flow.tcp.get();
    subject.direction = direction;
    return subject;
}

}  // namespace

Worker::Worker(const Blueprint& blueprint, SharedState& shared, std::size_t index,
               std::size_t workers)
    : blueprint_{blueprint},
      gate_{shared.gate},
      index_{index},
      budget_{blueprint, workers},
      tcp_{blueprint.streams, workers},
      flows_{blueprint.flows, pool_},
      app_{blueprint.recogniser(), blueprint.streams, parser_memory_},
      enforcer_{blueprint.flows},
      detection_{shared, index},
      reporter_{blueprint.outputs, blueprint.decoder, Serials{shared, index}} {
    if (blueprint.ruleset() != nullptr)
        detector_.emplace(*blueprint.ruleset(), blueprint.detection, detection_);
}

void Worker::adopt(const Succession& succession) {
    detector_.emplace(succession.ruleset, blueprint_.detection, detection_);
    flows_.for_each([&](const TrackedFlow& flow) {
        if (!flow.dialogue) return;
        for (const Owned<Transaction>& transaction : flow.dialogue->conversation.transactions)
            succession.carry_over(*transaction);
    });
}

void Worker::work(Batch& batch) {
    batch_ = &batch;
    events_ = &batch.events[index_];
    reporter_.write_into(*events_, batch.block.is_live);
    if (!file_name_ || *file_name_ != batch.block.file_name)
        file_name_ = std::make_shared<const std::string>(batch.block.file_name);
    reporter_.name_file(*file_name_);
    auto tick = batch.ticks.begin();
    prefetch_headers(batch.items[index_]);
    for (std::span<const Batch::Item> rest{batch.items[index_]}; !rest.empty();) {
        rest = prepare_some(rest);
        for (const Prepared& prepared : prepared_) {
            const std::uint64_t step = prepared.item.step;
            for (; tick != batch.ticks.end() && tick->step < step; ++tick) handle(*tick);
            gate_.move(index_, {step});
            handle(prepared);
            events_->place({step});
        }
    }
    for (; tick != batch.ticks.end(); ++tick) handle(*tick);
    if (batch.closing) close_flows(*batch.closing);
    if (batch.reader_stats) batch.stats[index_] = stats();
}

// Most of a packet's time would go to waiting for memory: its bytes, which the reader's core has,
// the slot of its flow, the flow, and the flow's parts. So each is asked for for several packets at
// once, and they all come in the time of one. Returns the items that are left.
std::span<const Batch::Item> Worker::prepare_some(std::span<const Batch::Item> items) {
    const std::span<const Batch::Item> rest = items.subspan(std::min(at_once, items.size()));
    prepared_.clear();
    for (const Batch::Item& item : items.first(items.size() - rest.size())) {
        Prepared& prepared = prepared_.emplace_back(item, blueprint_, batch_->block.flow_space);
        if (prepared.key) prepared.hash = flows_.prefetch_slot(*prepared.key);
    }
    for (Prepared& prepared : prepared_)
        if (prepared.key) prepared.likely_flow = flows_.prefetch_flow(prepared.hash);
    prefetch_headers(rest);
    for (const Prepared& prepared : prepared_) {
        const TrackedFlow* flow = prepared.likely_flow;
        if (flow != nullptr && flow->tcp) prefetch(flow->tcp.get(), sizeof(TcpSession));
    }
    return rest;
}

Worker::Prepared::Prepared(const Batch::Item& of, const Blueprint& blueprint,
                           std::uint16_t flow_space)
    : item{of},
      packet{of.decoded != nullptr ? *of.decoded : decode(of.layer, blueprint.decoder)},
      key{FlowKey::of(packet, blueprint.flows, flow_space)} {}

void Worker::handle(const Prepared& prepared) {
    const Batch::Item& item = prepared.item;
    const Packet& packet = prepared.packet;
    headers_.count_each(packet.headers);
    decode_events_.count_each(packet.events);
    if (is_short_of_room(packet)) [[unlikely]]
        make_room(packet);
    TrackedFlow* flow = prepared.key ? flow_of(prepared) : nullptr;
    const bool may_rewrite = blueprint_.flows.ips && blueprint_.streams.inline_inspection &&
                             flow != nullptr && flow->tcp && packet.is_tcp();
    const Layer* rewritten =
        may_rewrite ? rewriter_.rewrite(packet, *flow->tcp, flow->direction_of(packet.ends))
                    : nullptr;
    if (rewritten == nullptr) [[likely]] {
        Subject subject{packet, chunks_};
        judge(item, flow, subject);
        return;
    }
    const Packet replacement = decode(*rewritten, blueprint_.decoder);
    Subject subject{replacement, chunks_};
    subject.verdict.rewritten = rewritten->bytes;
    subject.stream_events.raise("reassembly_overlap_different_data");
    ++tcp_.counters["overlap_diff_data"];
    judge(item, flow, subject);
}

void Worker::judge(const Batch::Item& item, TrackedFlow* flow, Subject& subject) {
    chunks_.clear();
    subject.payload_hidden = subject.packet.is_tunnel();
    if (flow != nullptr) {
        handle(*flow, subject);
        subject.verdict.bypass = flow->state == FlowState::bypassed;
    } else {
        inspect(nullptr, subject);
    }
    enforcer_.count(subject.verdict);
    batch_->note_verdict(index_, item, subject.verdict);
}

void Worker::handle(TrackedFlow& flow, Subject& subject) {
    const Packet& packet = subject.packet;
    const auto quoted = is_icmp_error(packet) ? quoted_endpoints(packet) : std::nullopt;
    set_in_flow(subject, flow,
                quoted ? opposite(flow.direction_of(*quoted)) : flow.direction_of(packet.ends));
    subject.payload_hidden = subject.payload_hidden || flow.payload_hidden;
    flow.count(packet, subject.direction);
    if (file_name_ != flow.file_name && !(batch_->block.is_live && flow.file_name))
        flow.file_name = file_name_;
    if (flow.state == FlowState::bypassed) {
        ++counters_["flow_bypassed.local_pkts"];
        counters_["flow_bypassed.local_bytes"] += packet.layer->bytes.size();
    } else if (flow.is_dropped()) {
        handle_in_dropped_flow(flow, subject);
    } else if (quoted) {
        inspect(&flow, subject);
    } else {
        handle_in_flow(flow, subject);
    }
    flows_.touch(flow);
}

void Worker::handle_in_dropped_flow(TrackedFlow& flow, Subject& subject) {
    subject.verdict.drop(flow.action == FlowAction::drop ? DropReason::flow
                                                         : DropReason::flow_by_policy);
    if (flow.tcp)
        flow.tcp->tracker.senders[subject.direction].flags_seen |= subject.packet.tcp.flags;
    reporter_.report_packet(subject, no_findings_);
    reporter_.offer_packet(subject, no_findings_, nullptr);
}

void Worker::handle_in_flow(TrackedFlow& flow, Subject& subject) {
    subject.first_in_direction = !std::exchange(flow.inspected_once[subject.direction], true);
    if (subject.packet.is_tcp()) {
        follow_tcp(flow, subject);
    } else {
        if (flow.inspected_once[opposite(subject.direction)]) flow.state = FlowState::established;
        subject.established = flow.state == FlowState::established;
        if (subject.packet.is_udp()) app_.read_datagram(flow, subject);
        if (flow.dialogue && app_.is_overfull(*flow.dialogue)) app_.abandon(flow);
    }
    if (flow.dialogue && std::exchange(flow.dialogue->has_failed, false))
        enforcer_.apply(Exception::parser_error, flow, subject.verdict);

    Requests* requests = flow.dialogue ? &flow.dialogue->conversation.requests : nullptr;
    const bool bypass = requests != nullptr && requests->bypass;
    if (flow.tcp && requests != nullptr &&
        (std::exchange(requests->flush, false) || requests->switch_protocol || bypass)) {
        flush(flow, subject, true);
        if (requests->switch_protocol && !bypass) app_.switch_protocol(flow);
        if (flow.is_dropped()) subject.verdict.drop(DropReason::flow);
    }
    if (flow.tcp && detector_ && flow.is_inspected())
        flow.tcp->take_raw_chunks(subject.packet, subject.direction, subject.stream_offset,
                                  chunks_);
    inspect(&flow, subject);
    if (flow.dialogue && !flow.tcp) AppLayer::let_sleep(flow);
    if (flow.is_dropped()) return;
    if (bypass || (flow.tcp && blueprint_.streams.bypass_at_depth &&
                   flow.tcp->stream(subject.direction).reached_depth))
        flow.state = FlowState::bypassed;
}

void Worker::follow_tcp(TrackedFlow& flow, Subject& subject) {
    const Packet& packet = subject.packet;
    const TcpFields& header = packet.tcp;
    TcpCounters& counters = tcp_.counters;
    if (header.has(tcp_flag::syn))
        ++(header.has(tcp_flag::ack) ? counters["synack"] : counters["syn"]);
    if (header.has(tcp_flag::rst)) ++counters["rst"];
    if (header.has(tcp_flag::urg)) ++counters["urg"];

    subject.established = flow.tcp && flow.tcp->tracker.is_established();
    if (!TcpSession::trusts_checksum(
            packet, blueprint_.streams.checksums,
            flow.tcp ? &flow.tcp->tracker.senders[subject.direction] : nullptr)) {
        ++counters["invalid_checksum"];
        return;
    }
    if (!header.has(tcp_flag::ack) && header.acknowledgement != 0)
        subject.stream_events.raise("pkt_broken_ack");
    if (header.has(tcp_flag::urg) && blueprint_.streams.urgent == UrgentPolicy::drop) {
        subject.verdict.drop(DropReason::urgent_segment);
        return;
    }
    if (!flow.tcp && !start_session(flow, subject)) return;

    TcpSession& tcp = *flow.tcp;
    const bool ends_handshake = tcp.tracker.state() == TcpState::syn_recv;
    const TcpSession::Delivery delivery =
        tcp.receive(packet, subject.direction, subject.stream_events);
    flow.state = flow_state_of(tcp.tracker.state());
    if (ends_handshake && tcp.tracker.is_established() && !packet.payload.empty())
        subject.established = true;
    if (delivery.invalid) refuse_segment(subject);
    if (subject.stream_events.has("reassembly_insert_memcap"))
        enforcer_.apply(Exception::reassembly_memcap, flow, subject.verdict);
    subject.stream_offset = delivery.offset;
    if (!flow.first_speaker) flow.first_speaker = first_speaker(delivery, subject.direction);
    if (delivery.parse_acknowledged) read_stream(flow, opposite(subject.direction), subject);
    if (delivery.parse_own) read_stream(flow, subject.direction, subject);
}

// One acknowledgement may release more messages than a flow may hold. They are then inspected and
// logged in between, and only if that does not make room is the parser stopped.
void Worker::read_stream(TrackedFlow& flow, Direction direction, Subject& subject) {
    const Direction own = subject.direction;
    app_.read_stream(flow, direction, subject);
    if (subject.direction != own) direction = opposite(direction);
    while (flow.dialogue && app_.is_overfull(*flow.dialogue)) [[unlikely]] {
        flush(flow, subject, false);
        if (app_.is_overfull(*flow.dialogue)) {
            app_.abandon(flow);
            flush(flow, subject, true);
            flow.dialogue->conversation.transactions.clear();
        }
        app_.read_stream(flow, direction, subject);
    }
}

void Worker::refuse_segment(Subject& subject) const {
    if (!blueprint_.streams.drop_invalid) return;
    subject.verdict.drop(DropReason::invalid_segment);
    subject.payload_hidden = true;
}

void Worker::inspect(TrackedFlow* flow, Subject& subject, Finality finality) {
    const Direction direction = subject.direction;
    Dialogue* dialogue = flow != nullptr && subject.packet.ends.protocol == flow->ends.protocol
                             ? flow->dialogue.get()
                             : nullptr;
    if (flow != nullptr)
        subject.protocol_just_decided =
            std::exchange(flow->protocol_just_decided[direction], false);
    if (dialogue != nullptr) {
        subject.conversation = &dialogue->conversation;
        subject.transactions_due =
            std::exchange(dialogue->due[direction], false) || subject.packet.is_pseudo();
    }
    const Findings& findings =
        detector_ && !subject.verdict.exempt
            ? detector_->inspect(subject, flow != nullptr ? &flow->notes : nullptr)
            : no_findings_;
    reporter_.report_packet(subject, findings);
    reporter_.offer_packet(subject, findings, flow != nullptr ? flow->backlog.get() : nullptr);
    if (flow == nullptr) return;
    if (const auto& store = blueprint_.outputs.file_store;
        findings.stores_a_file && flow->tcp && store)
        flow->tcp->deepen(store->stream_depth);
    if (dialogue != nullptr && subject.transactions_due) {
        if (dialogue->conversation.frames.wanted != 0) log_frames(*flow, subject);
        if (dialogue->has_ended()) finality = std::max(finality, Finality::parser_done);
        log_transactions(*flow, subject, finality);
    }
    if (flow->tcp && flow->tcp->stream(direction).logged) log_stream(*flow, subject);
    // What was sent before the encryption began is inspected up to the packet that shows it.
    const bool is_readable = !flow->payload_hidden || subject.packet.is_pseudo();
    if (flow->tcp) flow->tcp->release(direction, detector_ && flow->is_inspected() && is_readable);
    if (subject.verdict.bypass && !flow->is_dropped()) flow->state = FlowState::bypassed;
}

void Worker::log_frames(TrackedFlow& flow, const Subject& subject) {
    if (blueprint_.outputs.logs_frames)
        reporter_.report_frames(
            subject, flow.dialogue->finished[subject.direction] || subject.packet.is_pseudo());
    AppLayer::release_frames(flow, subject);
}

void Worker::log_stream(TrackedFlow& flow, const Subject& subject) {
    for (const Direction direction : {opposite(subject.direction), subject.direction}) {
        TcpStream& stream = flow.tcp->stream(direction);
        stream.for_each_run(*stream.logged, flow.tcp->parse_limit(direction, subject.ends_stream()),
                            [&](std::uint64_t offset, Bytes bytes) {
                                reporter_.report_stream(flow, direction, bytes);
                                stream.logged = offset + bytes.size();
                            });
    }
}

void Worker::log_transactions(TrackedFlow& flow, const Subject& subject, Finality finality) {
    const Protocol& protocol = blueprint_.protocols[flow.protocols.current];
    const auto awaits_inspection = [&](const Transaction& transaction, Direction direction) {
        const bool silent =
            flow.tcp && flow.tcp->tracker.is_one_sided() && direction != subject.direction;
        return detector_ && !transaction.notes.inspected[direction] &&
               transaction.only_direction != opposite(direction) && !silent;
    };
    // Once a file is logged, it is too late for a rule to have it stored.
    const Direction other = opposite(subject.direction);
    const bool files_wait = finality == Finality::parser_done && blueprint_.outputs.file_store &&
                            detector_ && flow.is_inspected() && flow.dialogue->due[other];
    const MemoryMeter meter{parser_memory_, flow.dialogue->held};
    std::erase_if(
        flow.dialogue->conversation.transactions, [&](const Owned<Transaction>& transaction) {
            if (transaction->notes.logging_disabled)
                flow.dialogue->parser->logging_disabled(*transaction);
            const bool final =
                finality != Finality::none && !(files_wait && has_unseen_file(*transaction, other));
            reporter_.report_transaction(subject, *transaction, final);
            if (flow.payload_hidden && flow.dialogue->has_ended() && is_spent(*transaction) &&
                !blueprint_.detection.guess_transactions)
                return true;
            return protocol.is_complete(*transaction) &&
                   !awaits_inspection(*transaction, Direction::to_server) &&
                   !awaits_inspection(*transaction, Direction::to_client) &&
                   std::ranges::all_of(transaction->files,
                                       [](const Owned<File>& file) { return file->notes.logged; });
        });
}

void Worker::inspect_pseudo_packet(TrackedFlow& flow, Direction direction, Origin origin, Time now,
                                   Finality finality) {
    const Layer layer{.bytes = {}, .time = now, .vlans = flow.vlans, .origin = origin};
    Packet packet{layer};
    packet.ends = flow.endpoints(direction);
    packet.headers.raise("tcp");
    Subject subject{packet, chunks_};
    set_in_flow(subject, flow, direction).established = true;
    ++tcp_.counters["pseudo"];
    if (origin == Origin::flow_end) read_stream(flow, direction, subject);
    flow.tcp->stream(subject.direction).inspect_now = true;
    if (detector_ && flow.is_inspected())
        flow.tcp->take_raw_chunks(packet, subject.direction, std::nullopt, chunks_);
    inspect(&flow, subject, finality);
    chunks_.clear();
}

// Has the transactions inspected and logged now, in Suricata's order; with `final`, for the last
// time.
void Worker::flush(TrackedFlow& flow, const Subject& cause, bool final) {
    const Direction earlier =
        blueprint_.streams.inline_inspection ? opposite(cause.direction) : cause.direction;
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

Stats Worker::stats() {
    Stats stats;
    counters_.report(stats);
    headers_.report(stats, "decoder.");
    for (std::size_t event = 0; event < decode_event_names.size(); ++event) {
        const std::string name{decode_event_names[event]};
        stats.add((name == "too_many_layers" ? "decoder." : "decoder.event.") + name,
                  decode_events_.at(event));
    }
    for (std::size_t state = 0; state < final_tcp_states_.size(); ++state)
        stats.add(fmt::format("flow.end.tcp_state.{}", name_of(static_cast<TcpState>(state))),
                  final_tcp_states_[state]);
    tcp_.counters.report(stats, "tcp.");
    stats.add("tcp.reassembly_memuse", tcp_.stream_memory.bytes_in_use());
    stats.add("tcp.active_sessions", sessions_);
    stats.add("flow.active", flows_.size());
    const std::uint64_t pressure =
        std::max(100 * flows_.size() / budget_.flows,
                 100 * tcp_.stream_memory.bytes_in_use() / std::max<std::uint64_t>(tcp_.memcap, 1));
    stats.raise_to("memcap.pressure", pressure);
    highest_pressure_ = std::max(highest_pressure_, pressure);
    stats.raise_to("memcap.pressure_max", highest_pressure_);
    reporter_.report(stats);
    app_.report(stats);
    enforcer_.report(stats);
    if (detector_) detector_->report(stats);
    return stats;
}

}  // namespace hornbill
