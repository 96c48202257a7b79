#include "codec/inflate.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

namespace hornbill {

namespace {

// ISA-L decodes into its own window and copies from there, as long as it is offered less room than
// a window holds. `decode` relies on that.
constexpr std::size_t inflate_step = ISAL_DEF_HIST_SIZE - 1;
constexpr Bytes gzip_magic = "\x1f\x8b\x08";
constexpr std::size_t gzip_fixed_size = 10;

// Deflate with a window of at most 32 kB, no preset dictionary, and a correct check value.
constexpr bool is_zlib_header(std::uint16_t word) {
    return (word & 0x8f20U) == 0x0800U && word % 31U == 0;
}

Owned<inflate_state> make_decoder(Memory& memory, Inflater::Format format) {
    // Not `make_owned`, which would zero the whole window.
    Owned<inflate_state> decoder{new (allocate_labelled(memory, sizeof(inflate_state)))
                                     inflate_state};
    isal_inflate_init(decoder.get());
    if (format == Inflater::Format::gzip) decoder->crc_flag = ISAL_GZIP_NO_HDR_VER;
    if (format == Inflater::Format::zlib) decoder->crc_flag = ISAL_ZLIB_NO_HDR_VER;
    return decoder;
}

int call_isal(inflate_state& decoder, Bytes& input, std::span<char> room) {
    const Bytes offered = first(input, UINT32_MAX);
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): ISA-L only reads it
    decoder.next_in = const_cast<std::uint8_t*>(as_octets(offered.data()));
    decoder.avail_in = static_cast<std::uint32_t>(offered.size());
    decoder.next_out = as_octets(room.data());
    decoder.avail_out = static_cast<std::uint32_t>(room.size());
    const int result = isal_inflate(&decoder);
    input = after(input, offered.size() - decoder.avail_in);
    return result;
}

// Decodes into the window alone, up to a fault near the end of `input`. With less than eight bytes
// at hand, ISA-L takes a slow path that checks a match before it counts it.
void creep_up_to_fault(inflate_state& decoder, Bytes input, std::span<char> no_room) {
    constexpr std::size_t most_read_ahead = 32;
    std::size_t step = input.size() - std::min(input.size(), most_read_ahead);
    for (;; step = 1) {
        Bytes piece = first(input, step);
        input.remove_prefix(piece.size());
        if (call_isal(decoder, piece, no_room) != ISAL_DECOMP_OK) return;
        if (input.empty() || !piece.empty()) return;
    }
}

// Returns whether the stream is sound so far. ISA-L's fast path counts a match as output before it
// checks the distance, so after such a fault its output ends in bytes that it never wrote. The
// call is then undone and repeated with care, which leaves just the good bytes in the window.
bool decode(inflate_state& decoder, Bytes& input, std::span<char> room) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): filled at once
    std::array<std::byte, offsetof(inflate_state, tmp_out_buffer)> all_but_the_window;
    std::memcpy(all_but_the_window.data(), &decoder, all_but_the_window.size());
    const Bytes offered = input;
    const int result = call_isal(decoder, input, room);
    if (result == ISAL_INVALID_LOOKBACK || result == ISAL_INVALID_SYMBOL) {
        std::memcpy(&decoder, all_but_the_window.data(), all_but_the_window.size());
        creep_up_to_fault(decoder, first(offered, offered.size() - input.size()), room.first(0));
        decoder.avail_out = static_cast<std::uint32_t>(room.size());
    }
    return result == ISAL_DECOMP_OK;
}

}  // namespace

Inflater::Inflater(Memory& memory, Format format)
    : memory_{&memory},
      format_{format},
      part_{format == Format::raw ? Part::blocks : Part::fixed_header} {}

Inflater::Inflater(Inflater&& other) noexcept = default;
Inflater& Inflater::operator=(Inflater&& other) noexcept = default;
Inflater::~Inflater() = default;

Inflater::Status Inflater::inflate(Bytes& input, ByteBuffer& output, std::size_t budget) {
    // ISA-L forgets a header's flags when the header arrives in pieces, so it is read here.
    for (; part_ < Part::blocks; input.remove_prefix(1)) {
        if (input.empty()) return Status::needs_input;
        read_header(octet(input.front()));
    }
    if (part_ == Part::finished) return Status::finished;
    if (part_ == Part::corrupt) return Status::corrupt;
    if (part_ == Part::salvage) return salvage(output, budget);
    return read_blocks(input, output, budget);
}

void Inflater::read_header(std::uint8_t byte) {
    if (part_ == Part::fixed_header) {
        read_fixed_header(byte);
        return;
    }
    if (part_ == Part::extra_length)
        word_ = static_cast<std::uint16_t>(word_ | unsigned{byte} << (8U * position_));
    ++position_;
    const bool is_text = part_ == Part::name || part_ == Part::comment;
    if (is_text ? byte == 0 : position_ == (part_ == Part::extra ? word_ : 2))
        enter(static_cast<Part>(static_cast<unsigned>(part_) + 1));
}

void Inflater::read_fixed_header(std::uint8_t byte) {
    const std::size_t at = position_++;
    if (format_ == Format::zlib) {
        word_ = static_cast<std::uint16_t>(unsigned{word_} << 8U | byte);
        if (at == 1) part_ = is_zlib_header(word_) ? Part::blocks : Part::corrupt;
    } else if (at < gzip_magic.size()) {
        if (byte != octet(gzip_magic[at])) part_ = Part::corrupt;
    } else if (at == gzip_magic.size()) {
        gzip_flags_ = byte;
    } else if (position_ == gzip_fixed_size) {
        enter(Part::extra_length);
    }
}

// Goes to the first part of a gzip header, from `part` on, that the flags announce.
void Inflater::enter(Part part) {
    if (part == Part::extra_length && (gzip_flags_ & 0x04U) == 0) part = Part::name;
    if (part == Part::extra && word_ == 0) part = Part::name;
    if (part == Part::name && (gzip_flags_ & 0x08U) == 0) part = Part::comment;
    if (part == Part::comment && (gzip_flags_ & 0x10U) == 0) part = Part::header_crc;
    if (part == Part::header_crc && (gzip_flags_ & 0x02U) == 0) part = Part::blocks;
    part_ = part;
    position_ = 0;
}

Inflater::Status Inflater::read_blocks(Bytes& input, ByteBuffer& output, std::size_t budget) {
    if (!decoder_) decoder_ = make_decoder(*memory_, format_);
    while (budget > 0) {
        const std::span<char> room = output.room(std::min(budget, inflate_step));
        const bool sound = decode(*decoder_, input, room);
        const std::size_t written = room.size() - decoder_->avail_out;
        output.commit(written);
        budget -= written;
        if (!sound) return salvage(output, budget);
        if (decoder_->block_state == ISAL_BLOCK_FINISH) return end(Status::finished);
        if (written < room.size() && input.empty()) return Status::needs_input;
    }
    return Status::full;
}

// ISA-L decodes ahead of what it is asked for, and cannot be called again after a fault.
Inflater::Status Inflater::salvage(ByteBuffer& output, std::size_t budget) {
    part_ = Part::salvage;
    const Bytes window = as_bytes(std::data(decoder_->tmp_out_buffer),
                                  static_cast<std::size_t>(decoder_->tmp_out_valid));
    const Bytes left = after(window, static_cast<std::size_t>(decoder_->tmp_out_processed));
    output.append(first(left, budget));
    if (left.size() <= budget) return end(Status::corrupt);
    decoder_->tmp_out_processed += static_cast<std::int32_t>(budget);
    return Status::full;
}

Inflater::Status Inflater::end(Status status) {
    decoder_.reset();
    part_ = status == Status::finished ? Part::finished : Part::corrupt;
    return status;
}

}  // namespace hornbill
