#pragma once

#include <memory>

#include "app/http/codec.h"
#include "base/counted_memory.h"

struct ZSTD_DCtx_s;

namespace hornbill::http {

// Zstandard (RFC 8878), in any number of frames. Servers declare windows of megabytes for pages
// that use a hundredth of that. As for Brotli, the library is told of a narrow window, and reads
// the frame again with a wider one when the output is about to outgrow that.
class ZstdCodec final : public Codec {
public:
    explicit ZstdCodec(Memory& memory) : library_memory_{memory}, input_{memory} {}

    Status decode(Bytes& input, ByteBuffer& output, std::size_t budget) override;
    bool has_signature() const override { return true; }
    std::size_t claimed_memory() const override { return library_memory_.in_use(); }

private:
    enum class Step : std::uint8_t { begin_frame, read, take_output, failed };

    void begin_frame();
    void start_with(unsigned window_bits);
    void read();
    void take_output(ByteBuffer& output, std::size_t room);
    // Returns how many bytes the library has written, and moves on to the step that is due.
    std::size_t call_library(Bytes& input, std::span<char> room);
    void release_the_used();

    bool is_narrowed() const { return window_bits_ < declared_bits_; }
    Bytes unread() const { return after(input_.view(), read_); }

    CountedMemory library_memory_;
    std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> state_{nullptr, nullptr};
    Step step_ = Step::begin_frame;
    unsigned declared_bits_ = 0, window_bits_ = 0;
    ByteBuffer input_;                        // what is unread, or may be needed again
    std::size_t frame_start_ = 0, read_ = 0;  // in `input_`
    std::uint64_t decoded_ = 0;               // since the last start of the frame
    std::uint64_t delivered_ = 0;             // over all of its starts
};

}  // namespace hornbill::http
