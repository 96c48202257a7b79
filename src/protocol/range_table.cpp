#include "protocol/range_table.h"

#include <algorithm>

namespace hornbill {
namespace {

// For names and offsets, beside the memcap.
constexpr std::size_t most_range_overhead = std::size_t{32} << 20U;
// A range that starts in time may take this long to end.
constexpr Seconds slowest_range{600};

}  // namespace

// Where ranges differ, as in Suricata, what has joined the front stands, and then the lower offset.
void RangeTable::Whole::add(std::uint64_t offset, Bytes bytes) {
    const std::uint64_t end = offset + bytes.size();
    if (end <= std::max(offset, front)) return;
    Piece& piece = pieces[std::max(offset, front)];
    const std::uint64_t known = std::max({offset, front, piece.end});
    if (end <= known) return;
    piece.end = end;
    if (!has_lost_bytes) {
        piece.bytes += after(bytes, known - offset);
        held += end - known;
    }
    for (auto next = pieces.lower_bound(front); next != pieces.end() && next->first <= front;
         ++next)
        front = std::max(front, next->second.end);
}

void RangeTable::Outcome::deliver(const Entry& range, Transaction* transaction) const {
    if (transaction == nullptr) return;
    if (has_lost_a_file) transaction->hit(*range.terms.loss);
    if (!is_complete) return;
    File& file = transaction->open_file(Direction::to_client, range.key.second, range.terms.file);
    if (is_hidden) file.hide_rest();
    for (const auto& [offset, bytes] : pieces) file.append(after(bytes, file.size() - offset));
    file.close();
}

RangeTable::Entry::Entry(const FileRange& range, Time now, const Tick& latest_tick)
    : terms{*range.terms},
      key{range.host.view(), range.name.view()},
      offset{range.offset},
      file_size{range.file_size},
      content{range.content.view()},
      began{range.began},
      ended{now},
      tick{latest_tick},
      is_past_limit{range.is_past_limit} {}

bool RangeTable::Entry::is_likely_last() const {
    constexpr std::uint64_t small_file = std::uint64_t{16} << 20U;
    return file_size <= small_file || content.size() >= file_size / 16 ||
           offset + content.size() > file_size / 4 * 3;
}

RangeTable::Outcome RangeTable::join(const Entry& range, bool has_transaction) {
    Outcome outcome;
    const FileRange::Terms& terms = range.terms;
    const Tick& tick = range.tick;
    const auto lose_a_file = [&] {
        outcome.has_lost_a_file = has_transaction;
        if (!has_transaction) ++lost_files_;
    };
    for (Wholes* wholes : {&intact_, &stripped_})
        while (wholes->size() > 0 && wholes->begin()->second.kept_until < tick.elapsed)
            take_oldest(*wholes);

    const Key& key = range.key;
    Whole whole = take(key).value_or(Whole{});
    if (range.began > whole.awaited_until) whole = {};
    whole.size = std::max(whole.size, range.file_size);
    whole.awaited_until = range.ended + terms.limits.timeout;
    whole.kept_until = tick.stamp() + terms.limits.timeout + slowest_range;
    whole.is_hidden = whole.is_hidden || range.is_past_limit;
    whole.add(range.offset, range.content);
    if (whole.front < whole.size) {
        put(key, std::move(whole));
    } else if (whole.has_lost_bytes || !has_transaction) {
        lose_a_file();
    } else {
        outcome = {.pieces = {}, .is_complete = true, .is_hidden = whole.is_hidden};
        for (auto& [offset, piece] : whole.pieces)
            outcome.pieces.emplace_back(offset, std::move(piece.bytes));
    }

    while (held_ > terms.limits.memcap) strip_oldest();
    while (overhead_ > most_range_overhead) {
        take_oldest(stripped_.size() > 0 ? stripped_ : intact_);
        lose_a_file();
    }
    memory_held_.store(held_ + overhead_, std::memory_order_relaxed);
    return outcome;
}

std::size_t RangeTable::overhead_of(const Key& key, const Whole& whole) {
    constexpr std::size_t per_file = 384, per_piece = 96;
    return per_file + (2 * (key.first.size() + key.second.size())) +
           (per_piece * whole.pieces.size());
}

void RangeTable::put(const Key& key, Whole whole) {
    held_ += whole.held;
    overhead_ += overhead_of(key, whole);
    Wholes& wholes = whole.has_lost_bytes ? stripped_ : intact_;
    wholes.put(key, std::move(whole));
}

std::optional<RangeTable::Whole> RangeTable::take(const Key& key) {
    std::optional<Whole> whole = intact_.take(key);
    if (!whole) whole = stripped_.take(key);
    if (!whole) return std::nullopt;
    held_ -= whole->held;
    overhead_ -= overhead_of(key, *whole);
    return whole;
}

RangeTable::Whole RangeTable::take_oldest(Wholes& wholes) {
    return take(Key{wholes.begin()->first}).value_or(Whole{});
}

void RangeTable::strip_oldest() {
    const Key key = intact_.begin()->first;
    Whole whole = take_oldest(intact_);
    for (auto& [offset, piece] : whole.pieces) std::string{}.swap(piece.bytes);
    whole.held = 0;
    whole.has_lost_bytes = true;
    put(key, std::move(whole));
}

}  // namespace hornbill
