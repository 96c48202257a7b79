#pragma once

#include <cstdint>

#include "app/http/codec.h"
#include "app/http/exchange.h"

namespace hornbill::http {

// Shows rules a compressed Flash file as if it were not (SWF specification 19, chapter 2). Logs,
// digests and the file store keep it as it was sent.
class FlashReader {
public:
    explicit FlashReader(Memory& memory) : memory_{&memory}, header_{memory}, output_{memory} {}

    static constexpr bool could_start(char byte) { return byte == 'C' || byte == 'Z'; }

    enum class Outcome : std::uint8_t { wants_more, done, over_budget };

    // Takes the file's next bytes. In all, it yields at most `budget` bytes.
    Outcome write(Exchange& exchange, File& file, Bytes bytes, std::uint64_t budget);
    // The file has ended while more was wanted.
    void finish(Exchange& exchange) const;

    std::uint64_t yielded() const { return yielded_; }

private:
    bool is_lzma() const { return header_.view().starts_with('Z'); }
    std::size_t header_size() const { return is_lzma() ? 17 : 8; }
    std::uint32_t declared_size() const;
    bool has_wanted_signature(const DecompressionSettings& settings) const;
    bool start(Exchange& exchange, File& file);
    Outcome decode(Exchange& exchange, File& file, Bytes bytes, std::uint64_t budget);
    void report_damage(Exchange& exchange) const;

    Memory* memory_;
    ByteBuffer header_, output_;
    Owned<Codec> codec_;
    std::uint64_t taken_ = 0, yielded_ = 0;  // after the header
};

}  // namespace hornbill::http
