// What is due to be logged, and when. The outputs only hear of it.
#include <algorithm>

#include "detect/deferred_thresholds.h"
#include "output/run_totals.h"
#include "worker/worker.h"

namespace hornbill {

using Topic = Output::Topic;

void Worker::log_packet(const PacketContext& context, const Findings& findings,
                        PacketBacklog* backlog) {
    const Packet& packet = context.packet;
    logging_.packet_variables = &findings.packet_variables;
    for (Output* output : outputs_[Topic::packet]) output->on_packet(context, findings, backlog);
    if (const auto outputs = outputs_[Topic::before_alerts];
        !outputs.empty() && (packet.headers.has("arp") || !findings.packet_variables.empty()))
        for (Output* output : outputs) output->before_alerts(context, findings);
    for (const Alert& alert : findings.alerts) log_alert(context, findings, alert);

    const bool has_events = !packet.events.empty() || !context.stream_events.empty() ||
                            !context.recognition_events.empty();
    const bool dropped = context.verdict.dropped && !packet.is_pseudo();
    if (!findings.tagged && !has_events && !dropped) [[likely]]
        return;
    for (Output* output : outputs_[Topic::after_alerts]) output->after_alerts(context, findings);
    if (dropped && context.flow != nullptr && context.flow->is_dropped())
        context.flow->drop_logged[context.direction] = true;
}

void Worker::log_alert(const PacketContext& context, const Findings& findings, const Alert& alert) {
    using enum PendingAlert::Kind;
    EventBuffer& events = *logging_.events;
    std::optional<std::size_t> question;
    if (findings.has_deferred)
        question = events.ask(
            PendingAlert{&alert == findings.alerts.data() ? first_alert : further_alert,
                         context.flow != nullptr ? std::optional{context.flow->id} : std::nullopt,
                         alert.pending});
    events.provided(question, true, [&] {
        for (Output* output : outputs_[Topic::alert]) output->on_alert(context, alert);
        // A sensor has no summary, and its rules may be gone before `RunTotals` reads of them.
        if (settings_.outputs.tallies_alerts && !logging_.is_live)
            RunTotals::note_alert(events.text_for(settings_.outputs.run_totals_lane()), alert,
                                  context.packet.ends);
    });
}

void Worker::log_frames(TrackedFlow& flow, const PacketContext& context) {
    const Direction direction = context.direction;
    const bool final = flow.parser_state->finished[direction] || context.packet.is_pseudo();
    const auto is_due = [&](const Frame& frame) {
        if (context.tcp == nullptr || final) return true;
        const std::uint64_t parsed = context.tcp->stream(direction).parsed();
        return frame.ends_by(parsed) || parsed >= frame.offset + Frame::window;
    };
    if (const auto outputs = outputs_[Topic::frame]; !outputs.empty()) {
        for (Frame& frame : context.conversation->frames.marked[direction]) {
            if (frame.logged || !is_due(frame)) continue;
            frame.logged = true;
            for (Output* output : outputs) output->on_frame(context, frame);
        }
    }
    AppLayer::release_frames(flow, context);
}

void Worker::log_stream(TrackedFlow& flow, const PacketContext& context) {
    for (const Direction direction : {opposite(context.direction), context.direction}) {
        TcpStream& stream = flow.tcp->stream(direction);
        stream.for_each_run(*stream.logged, flow.tcp->parse_limit(direction, context.ends_stream()),
                            [&](std::uint64_t offset, Bytes bytes) {
                                for (Output* output : outputs_[Topic::stream])
                                    output->on_stream(context, direction, {bytes, offset, false});
                                stream.logged = offset + bytes.size();
                            });
    }
    if (!context.ends_stream() || context.packet.layer->origin == Origin::protocol_change) return;
    // As in Suricata, a packet ends the direction whose bytes it releases.
    const Direction ended =
        settings_.streams.inline_inspection ? context.direction : opposite(context.direction);
    for (Output* output : outputs_[Topic::stream])
        output->on_stream(context, ended, {{}, *flow.tcp->stream(ended).logged, true});
}

void Worker::log_transaction(const PacketContext& context, Transaction& transaction, bool final) {
    Transaction::Notes& notes = transaction.notes;
    if (notes.logged_events != transaction.events) {
        for (Output* output : outputs_[Topic::event]) output->on_events(context, transaction);
        notes.logged_events = transaction.events;
    }
    if (!transaction.files.empty()) log_files(context, transaction, final);
    for (Output* output : outputs_[Topic::certificates])
        for (const Direction direction : both_directions)
            if (bool& is_wanted = notes.stores_certificates[direction])
                is_wanted = !output->on_certificates(context, transaction, direction);

    if (notes.logging_disabled) return;
    for (Output* output : outputs_[Topic::body]) output->on_bodies(context, transaction);
    const bool complete = final || settings_.protocols[context.protocol()].is_complete(transaction);
    std::uint32_t bit = 1;
    for (Output* output : outputs_[Topic::transaction]) {
        if ((notes.logged_by & bit) == 0 && output->on_transaction(context, transaction, complete))
            notes.logged_by |= bit;
        bit <<= 1U;
    }
}

void Worker::log_files(const PacketContext& context, Transaction& transaction, bool final) {
    const Protocol& protocol = settings_.protocols[context.protocol()];
    const Direction direction = context.direction;
    const bool has_ended = final || context.packet.layer->origin == Origin::flow_end ||
                           transaction.progress[direction] == protocol.complete(direction);
    for (const Owned<File>& file : transaction.files) {
        if (file->notes.logged) continue;
        // A file waits for a packet in its own direction, on which rules see the last of it.
        const bool is_due = final || file->direction() == direction;
        if (is_due && has_ended) file->truncate();
        file->notes.logged = is_due && file->closed();
        if (file->notes.storage != File::Notes::Storage::unwanted)
            save_file(context, transaction, *file);
        if (!file->notes.logged) continue;
        if (typer_) typer_->type_of(*file);
        for (Output* output : outputs_[Topic::file]) output->on_file(context, transaction, *file);
    }
}

void Worker::save_file(const PacketContext& context, const Transaction& transaction, File& file) {
    // Until a rule or its end decides about a file, so much of it waits in memory, and the rest on
    // disk.
    constexpr std::size_t largest_unsaved = std::size_t{64} << 10U;
    File::Notes& notes = file.notes;
    if (settings_.outputs.file_store->stores_all ||
        transaction.notes.stores_files[file.direction()] ||
        context.conversation->stores_files[file.direction()])
        notes.storage = File::Notes::Storage::wanted;
    const bool wanted = notes.storage == File::Notes::Storage::wanted;
    if (wanted && notes.number == 0) notes.number = logging_.store_numbers.next_file();

    const bool saves = notes.logged ? wanted : notes.unsaved.size() >= largest_unsaved;
    if (saves) {
        if (notes.spool == 0) notes.spool = ++spools_;
        for (Output* output : outputs_[Topic::file_part]) output->on_file_part(context, file);
    }
    if (saves || notes.logged) notes.unsaved.release();
}

void Worker::log_flow(const TrackedFlow& flow, FlowEnd reason, Time now) {
    FlowSummary summary{
        flow,
        flow.notes.variables,
        flow.protocols,
        flow.tcp.get(),
        flow.parser_state ? flow.parser_state->conversation.opened() : flow.dormant.value_or(0),
        reason,
        now};
    for (const Channel* each = &flow; each != nullptr; each = each->inner()) {
        if (each != &flow) summary.decrypted = each->protocols.current;
        if (const Carried* carried = each->carried();
            carried != nullptr && carried->failure != nullptr)
            summary.not_decrypted = carried->failure;
    }
    const auto write = [&](bool alerted) {
        for (Output* output : outputs_[Topic::flow]) output->on_flow(summary, alerted);
    };
    std::optional<std::size_t> question;
    if (flow.may_have_alerted)
        question = logging_.events->ask(PendingAlert{PendingAlert::Kind::has_alerted, flow.id});
    if (!question || flow.alerted) return write(flow.alerted);
    for (const bool alerted : {false, true})
        logging_.events->provided(question, alerted, [&] { write(alerted); });
}

}  // namespace hornbill
