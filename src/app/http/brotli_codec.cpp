#include "app/http/brotli_codec.h"

#include <algorithm>
#include <utility>

#include "app/common/lent_memory.h"

namespace hornbill::http {

namespace {

// Windows of 18 to 24 bits have codes of the same length, in the first four bits (section 9.1).
constexpr unsigned narrowest_bits = 18;
constexpr unsigned widening_bits = 2;

// Zero for the smaller windows.
unsigned wide_window_bits(std::uint8_t first_byte) {
    const unsigned code = first_byte & 0x0fU;
    return code > 1 && code % 2 == 1 ? 17 + code / 2 : 0;
}

char with_window_bits(std::uint8_t first_byte, unsigned bits) {
    return static_cast<char>((first_byte & 0xf0U) | ((bits - 17) * 2 + 1));
}

}  // namespace

Codec::Status BrotliCodec::decode(Bytes& input, ByteBuffer& output, std::size_t budget) {
    if (!state_) begin(input);
    for (const std::size_t end = output.size() + budget; output.size() < end;) {
        if (is_narrowed() && std::max<std::uint64_t>(decoded_, history_.size()) >= window_size()) {
            widen();
        } else if (BrotliDecoderHasMoreOutput(state_.get()) != 0) {
            take_output(output, end - output.size());
        } else if (result_ == BROTLI_DECODER_RESULT_SUCCESS) {
            return Status::finished;
        } else if (result_ == BROTLI_DECODER_RESULT_ERROR) {
            if (!doubts_failure()) return Status::corrupt;
            widen();
        } else if (result_ == BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT && replay_.empty() &&
                   input.empty()) {
            return Status::needs_input;
        } else {
            read(input);
        }
    }
    return Status::full;
}

void BrotliCodec::begin(Bytes& input) {
    history_.append(input.front());
    declared_bits_ = wide_window_bits(octet(input.front()));
    input.remove_prefix(1);
    start_with(std::min(narrowest_bits, declared_bits_));
}

void BrotliCodec::start_with(unsigned window_bits) {
    char& first_byte = history_.writable().front();
    if (window_bits != 0) first_byte = with_window_bits(octet(first_byte), window_bits);
    state_.reset();
    state_.reset(
        BrotliDecoderCreateInstance(lent_memory::allocate, lent_memory::release, &library_memory_));
    result_ = BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT;
    window_bits_ = window_bits;
    replay_ = history_.view();
    decoded_ = 0;
}

void BrotliCodec::widen() { start_with(std::min(window_bits_ + widening_bits, declared_bits_)); }

// The library runs a few bytes past the window before it yields, and can misread them. A failure is
// real if it comes again at the same place: else three windows' worth of output would have to come
// from no input at all, which is a bomb.
bool BrotliCodec::doubts_failure() {
    const std::size_t position = history_.size() - replay_.size();
    return is_narrowed() && position > std::exchange(failed_at_, position);
}

void BrotliCodec::read(Bytes& input) {
    const bool replays = !replay_.empty();
    Bytes& source = replays ? replay_ : input;
    const std::uint8_t* from = as_octets(source.data());
    std::size_t unread = source.size(), no_room = 0;
    result_ =
        BrotliDecoderDecompressStream(state_.get(), &unread, &from, &no_room, nullptr, nullptr);
    if (is_narrowed() && !replays) history_.append(first(source, source.size() - unread));
    source = last(source, unread);
    if (!is_narrowed() && replay_.empty()) history_.release();
}

void BrotliCodec::take_output(ByteBuffer& output, std::size_t room) {
    const bool repeats = decoded_ < delivered_;
    std::size_t size = repeats ? delivered_ - decoded_ : room;
    if (is_narrowed()) size = std::min<std::uint64_t>(size, window_size() - decoded_);
    const std::uint8_t* const taken = BrotliDecoderTakeOutput(state_.get(), &size);
    decoded_ += size;
    if (repeats) return;
    output.append(as_bytes(taken, size));
    delivered_ = decoded_;
}

std::uint64_t BrotliCodec::window_size() const { return (std::uint64_t{1} << window_bits_) - 16; }

}  // namespace hornbill::http
