#include "base/inflate.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>

namespace hornbill {

namespace {

constexpr std::size_t inflate_step = 32768;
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
        const Bytes offered = first(input, UINT32_MAX);
        const std::span<char> room = output.room(std::min(budget, inflate_step));
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): ISA-L only reads it
        decoder_->next_in = const_cast<std::uint8_t*>(as_octets(offered.data()));
        decoder_->avail_in = static_cast<std::uint32_t>(offered.size());
        decoder_->next_out = as_octets(room.data());
        decoder_->avail_out = static_cast<std::uint32_t>(room.size());
        const bool failed = isal_inflate(decoder_.get()) != ISAL_DECOMP_OK;

        const std::size_t written = room.size() - decoder_->avail_out;
        output.commit(written);
        budget -= written;
        input = after(input, offered.size() - decoder_->avail_in);
        if (failed || decoder_->block_state == ISAL_BLOCK_FINISH) {
            decoder_.reset();
            part_ = failed ? Part::corrupt : Part::finished;
            return failed ? Status::corrupt : Status::finished;
        }
        if (written < room.size() && input.empty()) return Status::needs_input;
    }
    return Status::full;
}

}  // namespace hornbill
