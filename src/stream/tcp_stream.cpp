#include "stream/tcp_stream.h"

#include <algorithm>

namespace hornbill {
namespace {

using Run = Reassembler::Run;

std::uint64_t back_from(std::uint64_t offset, std::uint64_t distance) {
    return offset - std::min(offset, distance);
}

// The first run that ends after `offset`, and those that follow.
std::span<const Run> runs_from(const Reassembler& bytes, std::uint64_t offset) {
    return {std::ranges::upper_bound(bytes.runs(), offset, {}, &Run::end), bytes.runs().end()};
}

Bytes part_of(const Run& run, std::uint64_t from, std::uint64_t to) {
    return after(first(run.bytes.view(), back_from(to, run.offset)), back_from(from, run.offset));
}

}  // namespace

Bytes TcpStream::unparsed(std::uint64_t limit) const {
    const std::span<const Run> runs = runs_from(bytes, parsed_);
    if (runs.empty() || runs[0].offset > parsed_) return {};
    return part_of(runs[0], parsed_, limit);
}

std::uint64_t TcpStream::gap_after(std::size_t size, std::uint64_t limit) const {
    const std::uint64_t from = parsed_ + size;
    if (from >= std::min(bytes.end(), limit)) return 0;
    const std::span<const Run> runs = runs_from(bytes, from);
    return back_from(std::min(runs.empty() ? bytes.end() : runs[0].offset, limit), from);
}

void TcpStream::list(std::uint64_t from, std::uint64_t to, std::vector<Bytes>& chunks) const {
    for (const Run& run : runs_from(bytes, from)) {
        if (run.offset >= to || from >= to) break;
        chunks.push_back(part_of(run, from, to));
    }
}

void TcpStream::take_uninspected(std::uint64_t limit, RawChunks& chunks) {
    limit = std::min(limit, bytes.end());
    const std::uint64_t earlier =
        inspect_now && look_back > 0 ? back_from(parsed_, look_back) : inspected_;
    list(inspected_, limit, chunks.fresh);
    list(std::clamp(earlier, std::min(bytes.start(), inspected_), inspected_), limit,
         chunks.with_look_back);
    if (limit <= inspected_) return;
    inspected_ = limit;
    inspect_now = false;
}

void TcpStream::take_around(std::uint64_t offset, Bytes payload, std::uint64_t chunk_size,
                            RawChunks& chunks) {
    Bytes chunk = payload;
    const std::uint64_t end = offset + payload.size();
    const std::span<const Run> runs = runs_from(bytes, offset);
    if (!runs.empty() && std::max(runs[0].offset, bytes.start()) <= offset &&
        end <= runs[0].end()) {
        // Even a large packet gets some of its context.
        const std::uint64_t extra =
            payload.size() > chunk_size / 3 * 2 ? chunk_size / 3 : chunk_size - payload.size();
        const std::uint64_t room_before = offset - std::max(runs[0].offset, bytes.start());
        const std::uint64_t behind =
            std::min(runs[0].end() - end, std::max(extra / 2, back_from(extra, room_before)));
        chunk = part_of(runs[0], offset - std::min(room_before, extra - behind), end + behind);
        inspected_ = std::max(inspected_, end + behind);
    } else {
        chunks.gathered.clear();
        bytes.gather_waiting(offset, end, chunk_size / 2, chunks.gathered);
        if (chunks.gathered.size() >= payload.size()) chunk = chunks.gathered.view();
    }
    chunks.fresh.push_back(chunk);
    chunks.with_look_back.push_back(chunk);
}

void TcpStream::release(std::uint64_t limit, std::uint64_t margin) {
    if (reached_depth) wants_inspection = false;
    if (!is_wanted() && framed_from == UINT64_MAX) {
        bytes.clear();
        return;
    }
    limit = std::min({limit, framed_from, logged.value_or(UINT64_MAX)});
    if (wants_parsing) limit = std::min(limit, parsed_);
    if (wants_inspection)
        limit = std::min(limit, back_from(inspected_, margin + (wants_parsing ? look_back : 0)));
    if (limit > bytes.start()) bytes.release_before(limit);
}

Bytes TcpStream::looked_back_at(std::uint64_t acknowledged) const {
    const std::span<const Run> runs = runs_from(bytes, bytes.start());
    if (runs.empty() || runs[0].offset > bytes.start()) return {};
    return part_of(runs[0], bytes.start(),
                   std::min({acknowledged, inspected_, wants_parsing ? parsed_ : UINT64_MAX,
                             framed_from, logged.value_or(UINT64_MAX)}));
}

bool TcpStream::has_work_left() const {
    return (wants_inspection && (inspected_ < bytes.end() || bytes.has_waiting_bytes())) ||
           (wants_parsing && parsed_ < bytes.end()) || logged.value_or(UINT64_MAX) < bytes.end();
}

}  // namespace hornbill
