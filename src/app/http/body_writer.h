#pragma once

#include "app/http/content_decoder.h"
#include "app/http/exchange.h"
#include "app/http/flash_reader.h"
#include "app/http/multipart.h"
#include "app/http/range_collector.h"

namespace hornbill::http {

// What decompression has cost one connection.
struct DecodingLedger {
    std::uint32_t bombs = 0;
    // Rules see a body only between the engine's calls, so all that one call yields is held at
    // once.
    std::uint64_t input_of_call = 0, held_of_call = 0;
};

// Takes one message's body, without its chunk framing, to where rules and logs find it: decoded,
// cut at the body limit, and split into files.
class BodyWriter {
public:
    BodyWriter(Direction direction, RangeCollector& ranges)
        : ranges_{&ranges}, direction_{direction} {}

    // Once the header is known. A connection that has had too many bombs decodes no more.
    void expect_codings(Memory& memory, Exchange& exchange, std::uint32_t bombs);
    void write(Memory& memory, Exchange& exchange, Bytes bytes, DecodingLedger& ledger);
    void skip(Memory& memory, Exchange& exchange, std::uint64_t size);
    // The rest of the body cannot be read. Its file is truncated.
    void abandon(Exchange& exchange);
    // Makes it ready for the next message. Returns whether a file was open.
    bool finish(Exchange& exchange);

    std::uint64_t decoded_size() const { return size_; }
    bool is_decoding() const { return decoder_ != nullptr; }

private:
    // How many more bytes the body limit allows.
    std::uint64_t room(const Exchange& exchange) const;
    void end_range(Exchange& exchange);
    void discard_range(const Exchange& exchange);
    void start(Memory& memory, Exchange& exchange);
    void store(Memory& memory, Exchange& exchange, Bytes bytes, DecodingLedger& ledger);
    void follow(Exchange& exchange, Bytes bytes);
    void append(Exchange& exchange, Bytes bytes);
    void unpack(Exchange& exchange, File& file, Bytes bytes, DecodingLedger& ledger);
    void stop_storing(Exchange& exchange);

    RangeCollector* ranges_;
    Owned<ContentDecoder> decoder_;
    Owned<MultipartReader> multipart_;
    Owned<FlashReader> flash_;
    std::uint64_t received_ = 0;  // before decoding
    std::uint64_t size_ = 0;      // up to the limit
    Direction direction_;
    bool started_ = false;
    bool is_cut_ = false;  // by the limit, at least for rules
    bool stopped_ = false;
};

}  // namespace hornbill::http
