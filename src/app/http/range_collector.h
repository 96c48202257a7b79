#pragma once

#include "app/http/syntax.h"
#include "protocol/protocol.h"

namespace hornbill::http {

// What a Content-Range field says of its response's body (RFC 9110, 14.4).
struct BodyRange {
    enum class Kind : std::uint8_t { invalid, partial, other };

    explicit BodyRange(Bytes field);

    std::uint64_t size() const { return last - first + 1; }

    Kind kind = Kind::other;  // all of the file, or some of a file of unknown size
    std::uint64_t first = 0, last = 0, file_size = 0;
};

FileRange::Terms range_terms(const Demand& demand, const File::Settings& file);

// Gathers the bodies of one connection's partial responses, for the engine to join.
class RangeCollector {
public:
    RangeCollector(Memory& memory, const FileRange::Terms& terms)
        : terms_{terms}, parts_{&memory} {}

    // The transaction's response is a `partial` range of the file that the host has by this name.
    void begin(Transaction& transaction, Bytes host, Bytes name, const BodyRange& range);
    // These do nothing for any other transaction.
    void append(Transaction& transaction, Bytes bytes);
    // The bytes so far are all that is known of the range.
    // It has passed the body limit, and is collected only for the sake of the whole file.
    void hide(const Transaction& transaction);
    void end(const Transaction& transaction);
    // The range is not to be joined.
    void discard(const Transaction& transaction);

    // At the end of each of the parser's calls: makes requests of the ranges that have ended.
    void hand_over(Conversation& conversation) {
        if (std::exchange(has_news_, false)) move_ended(conversation);
    }

private:
    struct Part {
        FileRange range;
        std::uint64_t size;  // as announced
        bool has_ended = false;
    };

    PoolVector<Part>::iterator find_open(const Transaction& transaction);
    void move_ended(Conversation& conversation);

    const FileRange::Terms& terms_;
    PoolVector<Part> parts_;
    std::size_t held_ = 0;
    bool has_news_ = false;  // a range has begun or ended
};

}  // namespace hornbill::http
