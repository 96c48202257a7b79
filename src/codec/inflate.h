// Streaming decompression of DEFLATE (RFC 1951), bare or wrapped.
#pragma once

#include <cstdint>

#include "base/byte_buffer.h"

struct inflate_state;

namespace hornbill {

class Inflater {
public:
    enum class Format : std::uint8_t {
        raw,
        zlib,  // RFC 1950
        gzip,  // RFC 1952, one member
    };

    enum class Status : std::uint8_t {
        needs_input,  // all of the input is used
        full,         // the budget is spent; another call goes on from here
        finished,     // what is left of the input follows the stream
        corrupt,      // by now, all that precedes the fault is out; a wrong checksum is one too
    };

    // The decoder's 85 kB are taken from `memory` once the wrapper's header has been accepted.
    Inflater(Memory& memory, Format format);
    Inflater(Inflater&& other) noexcept;
    Inflater& operator=(Inflater&& other) noexcept;
    ~Inflater();

    // Takes bytes off the front of `input`, and appends at most `budget` bytes to `output`.
    Status inflate(Bytes& input, ByteBuffer& output, std::size_t budget);

private:
    enum class Part : std::uint8_t {
        fixed_header,
        extra_length,
        extra,
        name,
        comment,
        header_crc,
        blocks,
        salvage,  // what was decoded before a fault is being handed out
        finished,
        corrupt,
    };

    void read_header(std::uint8_t byte);
    void read_fixed_header(std::uint8_t byte);
    void enter(Part part);
    Status read_blocks(Bytes& input, ByteBuffer& output, std::size_t budget);
    Status salvage(ByteBuffer& output, std::size_t budget);
    Status end(Status status);

    Memory* memory_;
    Owned<inflate_state> decoder_;
    Format format_;
    Part part_;
    std::uint8_t gzip_flags_ = 0;
    std::uint16_t position_ = 0;  // in the current part
    std::uint16_t word_ = 0;      // the zlib header, or the length of gzip's extra field
};

}  // namespace hornbill
