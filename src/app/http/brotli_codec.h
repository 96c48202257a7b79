#pragma once

#include <brotli/decode.h>

#include "app/http/codec.h"
#include "base/counted_memory.h"

namespace hornbill::http {

// Brotli (RFC 7932). Four bytes can ask for a window of 16 MiB, and a few more have the library
// fill it before it yields anything. But a stream means the same with any window that its output
// has not yet filled. So this tells the library of a narrow one, and starts again with a wider one
// whenever the stream has outgrown that.
class BrotliCodec final : public Codec {
public:
    explicit BrotliCodec(Memory& memory) : library_memory_{memory}, history_{memory} {}

    Status decode(Bytes& input, ByteBuffer& output, std::size_t budget) override;
    std::size_t claimed_memory() const override { return library_memory_.in_use(); }

private:
    void begin(Bytes& input);
    void start_with(unsigned window_bits);
    void widen();
    bool doubts_failure();
    void read(Bytes& input);
    void take_output(ByteBuffer& output, std::size_t room);

    bool is_narrowed() const { return window_bits_ < declared_bits_; }
    std::uint64_t window_size() const;

    CountedMemory library_memory_;
    std::unique_ptr<BrotliDecoderState, void (*)(BrotliDecoderState*)> state_{
        nullptr, BrotliDecoderDestroyInstance};
    BrotliDecoderResult result_ = BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT;
    unsigned declared_bits_ = 0, window_bits_ = 0;
    ByteBuffer history_;           // the input so far, while it may be needed again
    Bytes replay_;                 // what the library has yet to read of `history_`
    std::uint64_t decoded_ = 0;    // since the last start
    std::uint64_t delivered_ = 0;  // over all starts
    std::size_t failed_at_ = 0;    // in `history_`
};

}  // namespace hornbill::http
