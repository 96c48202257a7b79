#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "base/byte_buffer.h"
#include "decode/host_policy.h"

namespace hornbill {

// Puts one direction's segments in order. Bytes that follow on are appended to a run; those that
// come early wait apart, so that no order of arrival makes a byte move twice.
class Reassembler {
public:
    struct Run {
        std::uint64_t offset;
        ByteBuffer bytes;

        std::uint64_t end() const { return offset + bytes.size(); }
    };

    struct Outcome {
        bool stored = true;  // false if it lies before what is kept, or too many are waiting
        bool overlapped = false;
        bool differed = false;  // from the bytes that it overlapped
    };

    static constexpr std::size_t most_waiting_segments = 65536;

    explicit Reassembler(Memory& memory) : runs_{&memory}, segments_{&memory}, waiting_{&memory} {}

    // Where bytes overlap, those win that a host of this policy would keep.
    Outcome insert(std::uint64_t offset, Bytes bytes, HostPolicy receiver);

    // Copies what is held of the stretch at `offset` into it, and leaves the rest as it is.
    void overlay(std::uint64_t offset, std::span<char> stretch) const;
    // Puts together the early bytes that join on to those at `offset`, from no further than
    // `reach` before them to as far behind their end.
    void gather_waiting(std::uint64_t offset, std::uint64_t end, std::uint64_t reach,
                        ByteBuffer& out) const;

    // Stops waiting for missing bytes before `offset`, as far as there are bytes after them.
    void give_up_before(std::uint64_t offset);
    // Forgets the bytes before `offset`.
    void release_before(std::uint64_t offset);
    void clear();
    // Gives back the memory of what has been released.
    void shrink();

    // In order, with a gap between each and the next. They may reach back before `start`.
    std::span<const Run> runs() const { return runs_; }
    std::uint64_t start() const { return start_; }
    // Of the bytes that are in order.
    std::uint64_t end() const { return end_; }
    bool is_clear() const { return runs_.capacity() == 0 && waiting_.empty() && start_ == end_; }
    bool has_waiting_bytes() const { return !waiting_.empty(); }

    std::size_t memory_held() const;
    // Asks for what the next `insert` will touch first.
    void prefetch_end() const {
        if (runs_.empty() || segments_.empty()) return;
        __builtin_prefetch(&runs_.back());
        __builtin_prefetch(&segments_.back());
    }

private:
    struct Span {
        std::uint64_t start, end;
    };
    // The part of a segment that filled a hole. Policies compare whole segments.
    struct Filling {
        Span part, whole;
    };
    struct Waiting {
        Span whole;
        ByteBuffer bytes;
    };
    struct Arrival;

    void append(Bytes bytes, Span whole);
    void overlap_runs(Arrival& arrival);
    void overlap_and_wait(Arrival& arrival);
    void take_waiting();

    PoolVector<Run> runs_;
    PoolVector<Filling> segments_;  // of the runs, in order
    std::pmr::map<std::uint64_t, Waiting> waiting_;
    std::size_t waiting_bytes_ = 0;
    std::uint64_t start_ = 0;
    std::uint64_t end_ = 0;
};

}  // namespace hornbill
