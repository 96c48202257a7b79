#include "stream/reassembler.h"

#include <algorithm>

namespace hornbill {

struct Reassembler::Arrival {
    Bytes part(std::uint64_t from, std::uint64_t to) const {
        return bytes.substr(from - whole.start, to - from);
    }

    // After Novak and Sturges, "Target-Based TCP Stream Reassembly" (2007).
    bool beats(Span old) const {
        using enum HostPolicy;
        const bool starts_before = whole.start < old.start;
        const bool starts_with = whole.start == old.start;
        switch (receiver) {
            case last: return true;
            case gnu_linux: return starts_before || (starts_with && whole.end > old.end);
            case old_linux: return starts_before || (starts_with && whole.end >= old.end);
            case solaris:
            case hpux11:
                return whole.end > old.end || (whole.end == old.end && whole.start <= old.start);
            case bsd:
            case hpux10:
            case irix:
            case macos:
            case windows:
            case windows2k3: return starts_before;
            default: return false;
        }
    }

    // `held` are the bytes at `offset`, which came from the segment `old`.
    void overlap(std::uint64_t offset, std::span<char> held, Span old) {
        const std::uint64_t from = std::max(offset, whole.start);
        const std::uint64_t to = std::min(offset + held.size(), whole.end);
        if (from >= to) return;
        const Bytes fresh = part(from, to);
        held = held.subspan(from - offset, fresh.size());
        outcome.overlapped = true;
        if (Bytes{held.data(), held.size()} == fresh) return;
        outcome.differed = true;
        if (beats(old)) std::ranges::copy(fresh, held.begin());
    }

    Span whole;
    Bytes bytes;
    HostPolicy receiver;
    Outcome outcome{};
};

Reassembler::Outcome Reassembler::insert(std::uint64_t offset, Bytes bytes, HostPolicy receiver) {
    const Span whole{offset, offset + bytes.size()};
    if (offset == end_ && waiting_.empty()) [[likely]] {
        append(bytes, whole);
        return {};
    }
    if (whole.end <= start_ || (offset > end_ && waiting_.size() >= most_waiting_segments))
        return {.stored = false};
    const bool is_late = whole.end <= end_;
    Arrival arrival{whole, bytes, receiver};
    overlap_runs(arrival);
    overlap_and_wait(arrival);
    take_waiting();
    // Bytes for a gap that has been given up have no place any more.
    if (is_late && !arrival.outcome.overlapped) arrival.outcome.stored = false;
    return arrival.outcome;
}

void Reassembler::append(Bytes bytes, Span whole) {
    if (runs_.empty() || runs_.back().end() != end_)
        runs_.push_back({end_, ByteBuffer{*runs_.get_allocator().resource()}});
    runs_.back().bytes.append(bytes);
    segments_.push_back({{end_, end_ + bytes.size()}, whole});
    end_ += bytes.size();
}

void Reassembler::overlap_runs(Arrival& arrival) {
    auto old = std::ranges::upper_bound(segments_, arrival.whole.start, {},
                                        [](const Filling& filling) { return filling.part.end; });
    for (; old != segments_.end() && old->part.start < arrival.whole.end; ++old) {
        Run& run = *std::ranges::lower_bound(runs_, old->part.end, {}, &Run::end);
        const std::uint64_t from = std::max(old->part.start, run.offset);
        arrival.overlap(from, run.bytes.writable().subspan(from - run.offset, old->part.end - from),
                        old->whole);
    }
}

void Reassembler::overlap_and_wait(Arrival& arrival) {
    std::uint64_t at = std::max(arrival.whole.start, end_);
    const auto wait_until = [&](std::uint64_t to) {
        if (at >= to) return;
        waiting_bytes_ += to - at;
        waiting_.emplace(
            at, Waiting{arrival.whole, {*runs_.get_allocator().resource(), arrival.part(at, to)}});
    };
    auto old = waiting_.upper_bound(at);
    if (old != waiting_.begin()) --old;
    for (; old != waiting_.end() && old->first < arrival.whole.end; ++old) {
        auto& [offset, held] = *old;
        wait_until(offset);
        arrival.overlap(offset, held.bytes.writable(), held.whole);
        at = std::max(at, offset + held.bytes.size());
    }
    wait_until(arrival.whole.end);
}

void Reassembler::take_waiting() {
    for (auto next = waiting_.begin(); next != waiting_.end() && next->first == end_;
         next = waiting_.erase(next)) {
        append(next->second.bytes.view(), next->second.whole);
        waiting_bytes_ -= next->second.bytes.size();
    }
}

void Reassembler::overlay(std::uint64_t offset, std::span<char> stretch) const {
    const std::uint64_t end = offset + stretch.size();
    const auto copy = [&](std::uint64_t start, Bytes held) {
        const std::uint64_t from = std::max(start, offset);
        if (from < end)
            std::ranges::copy(first(after(held, from - start), end - from),
                              stretch.subspan(from - offset).begin());
    };
    for (const Run& run : runs_) copy(run.offset, run.bytes.view());
    auto early = waiting_.upper_bound(offset);
    if (early != waiting_.begin()) --early;
    for (; early != waiting_.end() && early->first < end; ++early)
        copy(early->first, early->second.bytes.view());
}

void Reassembler::gather_waiting(std::uint64_t offset, std::uint64_t end, std::uint64_t reach,
                                 ByteBuffer& out) const {
    const auto end_of = [](const auto& early) { return early->first + early->second.bytes.size(); };
    auto early = waiting_.upper_bound(offset);
    if (early == waiting_.begin() || end_of(std::prev(early)) <= offset) return;
    --early;
    while (early != waiting_.begin() && early->first + reach > offset &&
           end_of(std::prev(early)) == early->first)
        --early;
    for (std::uint64_t at = early->first;
         early != waiting_.end() && early->first == at && at < end + reach; at = end_of(early++))
        out.append(early->second.bytes.view());
}

void Reassembler::give_up_before(std::uint64_t offset) {
    while (!waiting_.empty() && end_ < offset) {
        end_ = std::min(offset, waiting_.begin()->first);
        take_waiting();
    }
}

void Reassembler::release_before(std::uint64_t offset) {
    start_ = std::max(start_, std::min(offset, end_));
    const auto kept = std::ranges::upper_bound(runs_, start_, {}, &Run::end);
    // Moving the rest down costs no more than the bytes that go have cost already; or, to keep a
    // long run from taking twice its size, four times that.
    constexpr std::uint64_t much = 256U << 10U;
    const std::uint64_t gone = kept != runs_.end() ? start_ - std::min(start_, kept->offset) : 0;
    const bool worth_moving = gone > 0 && (gone > much ? 4 * gone : gone) >= kept->end() - start_;
    if (kept == runs_.begin() && !worth_moving) return;
    if (worth_moving) kept->bytes.drop_front(start_ - std::exchange(kept->offset, start_));
    runs_.erase(runs_.begin(), kept);
    segments_.erase(segments_.begin(),
                    std::ranges::upper_bound(segments_, start_, {}, [](const Filling& filling) {
                        return filling.part.end;
                    }));
}

std::size_t Reassembler::memory_held() const {
    std::size_t size = (runs_.capacity() * sizeof(Run)) + (segments_.capacity() * sizeof(Filling));
    for (const Run& run : runs_) size += run.bytes.capacity();
    constexpr std::size_t bytes_per_waiting_segment = 160;  // its node, and the least buffer
    return size + waiting_bytes_ + (waiting_.size() * bytes_per_waiting_segment);
}

void Reassembler::clear() {
    if (is_clear()) return;
    waiting_.clear();
    waiting_bytes_ = 0;
    release_before(end_);
    shrink();
}

void Reassembler::shrink() {
    if (!runs_.empty() && start_ > runs_.front().offset)
        runs_.front().bytes.drop_front(start_ - std::exchange(runs_.front().offset, start_));
    for (Run& run : runs_) run.bytes.shrink();
    runs_.shrink_to_fit();
    segments_.shrink_to_fit();
}

}  // namespace hornbill
