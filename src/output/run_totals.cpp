#include "output/run_totals.h"

#include <bit>
#include <ranges>

namespace hornbill {
namespace {

template <typename T>
void append_object(ByteBuffer& out, const T& object) {
    const auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(object);
    out.append({bytes.data(), bytes.size()});
}

template <typename T>
T take_object(Bytes& in) {
    std::array<char, sizeof(T)> bytes{};
    in.remove_prefix(in.copy(bytes.data(), bytes.size()));
    return std::bit_cast<T>(bytes);
}

auto sender_of(const Endpoints& ends) { return std::pair{ends.source, ends.source_port}; }

}  // namespace

void RunTotals::note_alert(ByteBuffer& lane, const RuleLabel& rule, const Endpoints& ends) {
    append_object(lane, Note{&rule, ends, {}});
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
    stretches_.clear();
    for (const EventBuffer& worker : workers) {
        const EventBuffer::Lane& lane = worker.lane(lane_);
        std::size_t start = 0;
        for (const auto& [position, end] : lane.stretches) {
            stretches_.emplace_back(position, lane.text.view().substr(start, end - start));
            start = end;
        }
    }
    std::ranges::sort(stretches_, {}, [](const auto& stretch) {
        return std::pair{stretch.first, stretch.second.data()};
    });
    for (Bytes notes : std::views::values(stretches_)) {
        while (!notes.empty()) {
            const auto note = take_object<Note>(notes);
            note.rule != nullptr ? count_alert(note) : count_half(note);
        }
    }
}

void RunTotals::count_alert(const Note& note) {
    const RuleLabel& rule = *note.rule;
    ++alerts_.by_priority[rule.priority];
    ++alerts_.by_signature[{rule.priority, rule.sid, rule.gid, rule.message}];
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
