#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "base/byte_buffer.h"
#include "decode/host_policy.h"

namespace hornbill {

// The content of one datagram, as far as its fragments have come. Adding a fragment takes time
// in proportion to its size, and memory in proportion to what is kept of it.
class FragmentMap {
public:
    struct Outcome {
        bool overlaps = false;
        bool kept_any = false;
        bool kept_first_byte = false;  // of the datagram
    };

    FragmentMap(Memory& memory, HostPolicy policy)
        : pieces_{&memory}, kept_{memory}, policy_{policy} {}

    Outcome add(std::uint32_t offset, Bytes content);

    // How many bytes come before the first hole.
    std::uint32_t unbroken_size() const { return unbroken_size_; }
    std::size_t piece_count() const { return pieces_.size(); }
    // Fills `out`, which is at most `unbroken_size` long.
    void copy_to(std::span<char> out) const;

    // So that another process can go on with it.
    void save(ByteBuffer& out) const;
    void restore(Bytes& in);

private:
    struct Extent {
        std::uint32_t begin, end;
    };
    struct Piece {
        std::uint32_t end;
        Extent fragment;       // that it is a part of
        std::size_t position;  // in `kept_`
    };
    using Pieces = std::pmr::map<std::uint32_t, Piece>;

    bool prefers_newer(Extent older, Extent newer) const;
    // Makes `offset` a border between pieces, and returns the first piece from there on.
    Pieces::iterator cut_at(std::uint32_t offset);

    Pieces pieces_;  // by their first offset; they do not overlap
    ByteBuffer kept_;
    std::uint32_t unbroken_size_ = 0;
    HostPolicy policy_;
};

}  // namespace hornbill
