#pragma once

#include <cstdint>
#include <optional>

#include "base/byte_buffer.h"
#include "base/direction.h"

namespace hornbill {

// Bytes for rules to match: a whole buffer, or a stretch of a body.
struct Window {
    Bytes bytes;
    std::uint64_t offset = 0;  // of `bytes` in the body
    bool is_last = true;       // no more will follow
};

// Content that arrives in pieces. Rules first see it when it has its minimal size or ends, and
// then in overlapping windows.
class Body {
public:
    struct Settings {
        std::uint32_t minimal_inspect_size = 0;
        std::uint32_t inspect_window = 0;
        bool inspect_at_once = false;  // inline, a packet's verdict cannot wait for more
        bool wanted = true;            // if nothing will read the bytes, they are only counted
        bool keeps_start = false;      // for scripts, which read a body after rules have
    };

    Body(Memory& memory, Direction direction, Settings settings)
        : kept_{memory}, settings_{settings}, direction_{direction} {}

    void append(Bytes bytes);
    // At its end, or at the limit of what is inspected.
    void close() { closed_ = true; }
    void shrink() { kept_.shrink(); }

    Direction direction() const { return direction_; }
    std::uint64_t size() const { return size_; }
    bool closed() const { return closed_; }
    // The latest bytes: all of them, until some have been inspected.
    Bytes kept() const { return kept_.view(); }

    // What rules should see now, if anything. `flow_ends` waives the minimal size.
    std::optional<Window> window(bool flow_ends) const;
    // Notes that rules have seen `window(flow_ends)`.
    void mark_inspected(bool flow_ends);

private:
    ByteBuffer kept_;
    std::uint64_t size_ = 0;
    std::uint64_t inspected_ = 0;
    Settings settings_;
    Direction direction_;
    bool closed_ = false;
};

}  // namespace hornbill
