#pragma once

#include "app/http/range_collector.h"
#include "app/http2/settings.h"
#include "app/http2/stream.h"

namespace hornbill::http2 {

// Makes sense of what the streams of one connection carry: their bodies become files, and either a
// body or a path may be a message of DNS (RFC 8484, section 4.1).
class ContentReader {
public:
    ContentReader(Memory& memory, const Settings& settings)
        : settings_{settings}, ranges_{memory, settings.ranges} {}

    // Those from `first_new` on have just been decoded.
    void read_fields(Stream& stream, Direction direction, std::size_t first_new);
    void read_data(Stream& stream, Direction direction, Bytes data);
    // The capture lacks this much of the body. With 0, it may lack any amount.
    void skip(Stream& stream, Direction direction, std::uint64_t size);
    void end(Stream& stream, Direction direction);
    // The rest of the body will not be read.
    void abandon(Stream& stream, Direction direction);

    // Rules have seen what was decompressed so far, so it need no longer be held.
    void begin_call() { decompressed_in_call_ = 0; }
    void end_call(Conversation& conversation) { ranges_.hand_over(conversation); }

    bool has_seen_dns() const { return has_seen_dns_; }

private:
    void open_file(Stream& stream, Direction direction);
    void begin_range(Stream& stream, Bytes field);
    void decode(Stream& stream, Direction direction, Bytes data);
    bool is_bomb(std::size_t produced_by_frame) const;
    bool claims_too_much() const;
    void defuse(Stream& stream, Direction direction);
    void stop_decoding(Side& side);
    void store(Stream& stream, Direction direction, Bytes bytes);
    void read_dns(Stream& stream, Direction direction, Bytes wire);

    const Settings& settings_;
    http::RangeCollector ranges_;
    // These are for all streams, so that many small bombs count as a large one.
    std::uint64_t compressed_ = 0;
    std::uint64_t decompressed_ = 0;
    std::uint64_t decompressed_in_call_ = 0;
    std::size_t codecs_ = 0;
    std::size_t claimed_ = 0;  // by the codecs
    bool has_seen_dns_ = false;
};

// Appends base64 in either alphabet (RFC 4648, sections 4 and 5), with or without padding. Returns
// false at any other character.
bool append_decoded_base64(ByteBuffer& out, Bytes text);

}  // namespace hornbill::http2
