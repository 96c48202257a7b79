// The decompressors behind content codings, with one interface.
#pragma once

#include <optional>

#include "app/http/settings.h"
#include "codec/inflate.h"

namespace hornbill::http {

enum class Coding : std::uint8_t {
    identity,
    deflate,  // with gzip's wrapper, zlib's or none: servers confuse them, and clients cope
    brotli,
    lzma,
    zstd,
};

// None for a name that is not known.
std::optional<Coding> coding_named(Bytes name);

class Codec {
public:
    using Status = Inflater::Status;

    virtual ~Codec() = default;

    // As `Inflater::inflate`.
    virtual Status decode(Bytes& input, ByteBuffer& output, std::size_t budget) = 0;
    // Whether the stream starts in a way that other content hardly does by chance.
    virtual bool has_signature() const { return false; }
    // Whether the stream counted as corrupt because it needs too much memory.
    virtual bool exceeded_memory() const { return false; }
    // What it holds for sizes that the stream declares, whether or not the stream then uses them.
    virtual std::size_t claimed_memory() const { return 0; }
};

// `start` is at least the stream's first two bytes. `coding` is not `identity`.
Owned<Codec> make_codec(Memory& memory, Coding coding, Bytes start,
                        const DecompressionSettings& settings);

}  // namespace hornbill::http
