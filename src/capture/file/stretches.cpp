#include "capture/file/stretches.h"

#include <algorithm>

#include "base/huge_pages.h"

namespace hornbill {
namespace {

constexpr std::size_t least_stretch = std::size_t{128} << 10U;
// For the record that begins in a stretch and ends in the next.
constexpr std::size_t longest_overhang = std::size_t{128} << 10U;
constexpr std::size_t piece = 2 * longest_overhang;  // the first has the first records

}  // namespace

// The first stretches are short, so that the workers soon have something to do.
bool Stretches::claim(Block& block) {
    if (has_failed_ || next_ >= start_.file_size) return false;
    size_ = std::max(std::min({size_ + least_stretch, pace_.packets * record_size_,
                               pace_.bytes - longest_overhang}),
                     least_stretch);
    const std::uint64_t end = std::min(next_ + size_, start_.file_size);
    block.stretch = {std::exchange(next_, end), end};
    ++claimed_;
    return true;
}

void Stretches::load(Block& block) const try {
    if (!has_failed_) frame(block);
} catch (const std::exception&) {
    block.stretch->records.reset();
}

bool Stretches::read(ByteBuffer& bytes, std::uint64_t offset, std::size_t count) const {
    // The packets point into the bytes, which so must not move.
    if (count > bytes.capacity() - bytes.size()) return false;
    const std::size_t got = start_.file.read_at(offset + bytes.size(), bytes.room(count));
    bytes.commit(got);
    return got == count;
}

void Stretches::frame(Block& block) const {
    Block::Stretch& stretch = *block.stretch;
    ByteBuffer& bytes = block.storage;
    const std::size_t size = stretch.end - stretch.begin;
    // Not for every block, as a few packets would make a whole page resident.
    if (size >= huge_page_size * 3 / 4 && bytes.memory() != huge_page_memory())
        bytes = ByteBuffer{huge_page_memory()};
    bytes.clear();
    bytes.reserve(std::max(size + longest_overhang, pace_.bytes));
    // A piece at a time, whose headers are then still in the core's cache.
    const auto next_piece = [&] { return std::min(piece, size - std::min(size, bytes.size())); };
    if (!read(bytes, stretch.begin, next_piece())) return;

    std::size_t first = 0;
    while (stretch.begin != start_.offset && first < std::min(size, longest_overhang) &&
           !start_.framing.may_start_records(after(bytes.view(), first)))
        ++first;
    const std::unique_ptr<Framing> framing = start_.framing.clone();
    std::size_t used = first;
    while (used < size) {
        const Framing::Progress progress =
            framing->frame(after(bytes.view(), used), block.packets, SIZE_MAX);
        if (!progress.damage.empty() || progress.has_context) return;
        used += progress.used;
        const std::size_t lacking = used + progress.needed - bytes.size();
        if (used < size && !read(bytes, stretch.begin, std::max(lacking, next_piece()))) return;
    }
    if (!block.packets.empty())
        stretch.records = {stretch.begin + first, stretch.begin + used, block.packets.size(),
                           block.packets.back().time};
}

bool Stretches::confirm(Block& block) {
    const auto& records = block.stretch->records;
    if (has_failed_ || !records || records->begin != outcome_.offset) {
        has_failed_ = true;
        block.packets.clear();
        return false;
    }
    outcome_ = {records->end, outcome_.packets + records->count, records->latest};
    record_size_ = (records->end - records->begin) / records->count;
    return true;
}

}  // namespace hornbill
