#include "decode/fragment_map.h"

#include <algorithm>

#include "base/packing.h"

namespace hornbill {

// After Judy Novak, "Target-Based Fragmentation Reassembly" (2005).
bool FragmentMap::prefers_newer(Extent older, Extent newer) const {
    switch (policy_) {
        using enum HostPolicy;
        case bsd:
        case hpux10:
        case irix: return newer.begin < older.begin;
        case bsd_right: return newer.begin >= older.begin;
        case old_linux:
        case gnu_linux: return newer.begin <= older.begin;
        case solaris: return newer.begin < older.begin && newer.end >= older.end;
        case windows:
        case vista:
        case windows2k3: return newer.begin < older.begin && newer.end > older.end;
        case old_solaris:
        case hpux11:
        case macos:
        case first: return false;
        case last: break;
    }
    return true;
}

FragmentMap::Pieces::iterator FragmentMap::cut_at(std::uint32_t offset) {
    const auto next = pieces_.lower_bound(offset);
    if (next == pieces_.begin()) return next;
    auto& [begin, piece] = *std::prev(next);
    if (piece.end <= offset) return next;
    const Piece tail{piece.end, piece.fragment, piece.position + (offset - begin)};
    piece.end = offset;
    return pieces_.emplace_hint(next, offset, tail);
}

FragmentMap::Outcome FragmentMap::add(std::uint32_t offset, Bytes content) {
    Outcome outcome;
    if (content.empty()) return outcome;
    const Extent fragment{offset, offset + static_cast<std::uint32_t>(content.size())};
    cut_at(fragment.end);
    auto next = cut_at(fragment.begin);

    // Each round settles a hole or an older piece.
    for (std::uint32_t at = fragment.begin, end = 0; at < fragment.end; at = end) {
        if (next != pieces_.end() && next->first == at) {
            outcome.overlaps = true;
            end = next->second.end;
            if (!prefers_newer(next->second.fragment, fragment)) {
                ++next;
                continue;
            }
            next = pieces_.erase(next);
        } else {
            end = next == pieces_.end() ? fragment.end : std::min(next->first, fragment.end);
        }
        pieces_.emplace_hint(next, at, Piece{end, fragment, kept_.size()});
        kept_.append(content.substr(at - offset, end - at));
        outcome.kept_any = true;
        outcome.kept_first_byte |= at == 0;
    }

    for (auto piece = pieces_.find(unbroken_size_);
         piece != pieces_.end() && piece->first == unbroken_size_; ++piece)
        unbroken_size_ = piece->second.end;
    return outcome;
}

void FragmentMap::copy_to(std::span<char> out) const {
    for (const auto& [begin, piece] : pieces_) {
        if (begin >= out.size()) break;
        const std::size_t size = std::min<std::size_t>(piece.end, out.size()) - begin;
        kept_.view().copy(&out[begin], size, piece.position);
    }
}

void FragmentMap::save(ByteBuffer& out) const {
    pack(out, kept_.view(), unbroken_size_, pieces_.size());
    for (const auto& piece : pieces_) pack(out, piece);
}

void FragmentMap::restore(Bytes& in) {
    kept_.assign(unpacked<Bytes>(in));
    unpack(in, unbroken_size_);
    for (auto count = unpacked<std::size_t>(in); count > 0; --count)
        pieces_.insert(unpacked<std::pair<std::uint32_t, Piece>>(in));
}

}  // namespace hornbill
