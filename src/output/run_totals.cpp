#include "output/run_totals.h"

#include <algorithm>

namespace hornbill {
namespace {

auto sender_of(const Endpoints& ends) { return std::pair{ends.source, ends.source_port}; }

}  // namespace

void RunTotals::note_alert(ByteBuffer& lane, const Alert& alert, const Endpoints& ends) {
    append_object(lane, Note{&alert.rule->label, ends, {}, alert.own_message.size()});
    lane.append(alert.own_message.view());
}

void RunTotals::note_half(ByteBuffer& lane, const Flow& flow) {
    const Direction seen =
        flow.traffic.to_server.packets > 0 ? Direction::to_server : Direction::to_client;
    append_object(lane, Note{nullptr, flow.endpoints(seen), flow.vlans});
}

void RunTotals::take(std::span<const EventBuffer> workers) {
    const auto is_blank = [&](const EventBuffer& each) { return each.lane(lane_).text.empty(); };
    if (std::ranges::all_of(workers, is_blank)) return;
    const std::scoped_lock lock{mutex_};
    for (merge_.start(workers, lane_); !merge_.is_done();) {
        for (Bytes notes = merge_.take().text; !notes.empty();) {
            const auto note = take_object<Note>(notes);
            note.rule != nullptr ? count_alert(note, first(notes, note.message_size))
                                 : count_half(note);
            notes.remove_prefix(note.message_size);
        }
    }
}

void RunTotals::count_alert(const Note& note, Bytes own_message) {
    const RuleLabel& rule = *note.rule;
    const std::string& message =
        own_message.empty() ? rule.message : *own_messages_.emplace(own_message).first;
    ++alerts_.by_priority[rule.priority];
    ++alerts_.by_signature[{rule.priority, rule.sid, rule.gid, message}];
    const Endpoints& ends = note.ends;
    if (ends.source.version == 0) return;
    alerts_.hosts.add(ends.source);
    if (ends.destination != ends.source) alerts_.hosts.add(ends.destination);
}

void RunTotals::count_half(const Note& note) {
    ++halves_;
    lone_halves_.resize(16384);
    const Endpoints& ends = note.ends;
    const std::uint64_t hash =
        ends.source.hash(ends.source_port) + ends.destination.hash(ends.destination_port);
    Note& other = lone_halves_[hash % lone_halves_.size()];
    const bool is_its_reply = sender_of(other.ends) == sender_of(ends.reversed()) &&
                              sender_of(other.ends.reversed()) == sender_of(ends);
    if (is_its_reply && other.vlans != note.vlans) {
        ++pairs_across_vlans_;
        other = {};
    } else {
        other = note;
    }
}

void RunTotals::report(Stats& stats) const {
    const std::scoped_lock lock{mutex_};
    stats.add("unseen.one_direction", halves_ - (2 * pairs_across_vlans_));
    stats.add("unseen.split_by_vlan", pairs_across_vlans_);
}

}  // namespace hornbill
