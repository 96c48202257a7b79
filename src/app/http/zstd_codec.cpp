#include "app/http/zstd_codec.h"

#define ZSTD_STATIC_LINKING_ONLY  // for an allocator of our own
#include <zstd.h>

#include <algorithm>
#include <array>

#include "app/common/lent_memory.h"
#include "base/cursor.h"

namespace hornbill::http {

namespace {

// The start of a frame's header (section 3.1.1.1).
struct FrameStart {
    static constexpr std::size_t size = 6;
    static constexpr unsigned single_segment = 0x20, smallest_bits = 10;
    // RFC 9659 allows 23. A frame that declares more fails only if it reaches back that far.
    static constexpr unsigned narrowest_bits = 18, widening_bits = 2, widest_bits = 24;

    static FrameStart read(Cursor in) { return {in.le32(), in.u8(), in.u8()}; }

    bool is_skippable() const {
        return (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
    }
    // If not, it is the content's size that follows the flags, and serves as the window's.
    bool has_window() const { return (flags & single_segment) == 0; }
    // Rounded up. Zero if the header has no place for a window, or no need of one.
    unsigned window_bits() const {
        if (is_skippable()) return 0;
        if (!has_window()) return flags >> 6U == 0 ? 0 : widest_bits;
        return std::min(smallest_bits + ((window + 7U) / 8), widest_bits);
    }

    std::uint32_t magic;
    std::uint8_t flags, window;
};

}  // namespace

Codec::Status ZstdCodec::decode(Bytes& input, ByteBuffer& output, std::size_t budget) {
    input_.append(std::exchange(input, {}));
    for (const std::size_t end = output.size() + budget; output.size() < end;) {
        if (step_ == Step::failed) return Status::corrupt;
        if (step_ == Step::take_output) {
            take_output(output, end - output.size());
        } else if (step_ == Step::read && !unread().empty()) {
            read();
        } else if (step_ == Step::begin_frame && unread().size() >= FrameStart::size) {
            begin_frame();
        } else {
            release_the_used();
            return Status::needs_input;
        }
    }
    return Status::full;
}

void ZstdCodec::begin_frame() {
    const FrameStart start = FrameStart::read(Cursor{unread()});
    // The library also knows formats from before the standard, for which it has no limits.
    if (start.magic != ZSTD_MAGICNUMBER && !start.is_skippable()) {
        step_ = Step::failed;
        return;
    }
    if (!state_) {
        state_ = {ZSTD_createDCtx_advanced(
                      {lent_memory::allocate, lent_memory::release, &library_memory_}),
                  ZSTD_freeDCtx};
    }
    frame_start_ = read_;
    delivered_ = 0;
    declared_bits_ = start.window_bits();
    start_with(FrameStart::narrowest_bits);
}

void ZstdCodec::start_with(unsigned window_bits) {
    ZSTD_DCtx_reset(state_.get(), ZSTD_reset_session_only);
    window_bits_ = std::min(window_bits, declared_bits_);
    step_ = Step::read;
    read_ = frame_start_;
    decoded_ = 0;
    if (window_bits_ == 0) return;

    const FrameStart start = FrameStart::read(Cursor{unread()});
    std::array<char, FrameStart::size> rewritten{};
    unread().copy(rewritten.data(), sizeof start.magic);
    rewritten[4] = static_cast<char>(start.flags & ~FrameStart::single_segment);
    rewritten[5] = static_cast<char>((window_bits_ - FrameStart::smallest_bits) * 8);
    read_ += start.has_window() ? FrameStart::size : FrameStart::size - 1;
    Bytes header{rewritten.data(), rewritten.size()};
    call_library(header, {});
}

// Without room, the library stops after one block. So it loses none to a fault in the next.
void ZstdCodec::read() {
    const std::uint64_t used = std::max<std::uint64_t>(decoded_, read_ - frame_start_);
    if (is_narrowed() && used + ZSTD_BLOCKSIZE_MAX > std::uint64_t{1} << window_bits_) {
        start_with(window_bits_ + FrameStart::widening_bits);
        return;
    }
    Bytes rest = unread();
    call_library(rest, {});
    read_ = input_.size() - rest.size();
}

void ZstdCodec::take_output(ByteBuffer& output, std::size_t room) {
    const bool repeats = decoded_ < delivered_;
    if (repeats) room = std::min<std::uint64_t>(room, delivered_ - decoded_);
    Bytes nothing;
    const std::size_t size = call_library(nothing, output.room(room));
    decoded_ += size;
    if (repeats) return;
    output.commit(size);
    delivered_ = decoded_;
}

std::size_t ZstdCodec::call_library(Bytes& input, std::span<char> room) {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const std::size_t result = ZSTD_decompressStream(state_.get(), &out, &in);
    input.remove_prefix(in.pos);
    if (ZSTD_isError(result) != 0) {
        step_ = Step::failed;
    } else if (result == 0) {
        step_ = Step::begin_frame;
    } else {
        step_ = out.pos == out.size ? Step::take_output : Step::read;
    }
    return out.pos;
}

void ZstdCodec::release_the_used() {
    const bool in_frame = step_ != Step::begin_frame;
    const std::size_t used = in_frame && is_narrowed() ? frame_start_ : read_;
    if (used != 0) input_.drop_front(used);
    read_ -= used;
    frame_start_ = 0;
    if (!in_frame) state_.reset();
}

}  // namespace hornbill::http
