#pragma once

#include <algorithm>
#include <list>

#include "app/common/scattered_bytes.h"
#include "app/http/syntax.h"
#include "config/setting.h"
#include "protocol/transaction.h"

namespace hornbill::http {

// What a Content-Range field says of its response's body (RFC 9110, 14.4).
struct BodyRange {
    enum class Kind : std::uint8_t { invalid, partial, other };

    explicit BodyRange(Bytes field);

    std::uint64_t size() const { return last - first + 1; }

    Kind kind = Kind::other;  // all of the file, or some of a file of unknown size
    std::uint64_t first = 0, last = 0, file_size = 0;
};

// Joins the partial responses of one connection. The response that completes a file gets it as a
// second file of its own.
class RangeJoiner {
public:
    // Of the bytes that one connection may hold.
    static constexpr std::size_t highest_limit = std::size_t{16} << 20U;

    RangeJoiner(Memory& memory, std::size_t limit)
        : wholes_{&memory}, parts_{&memory}, limit_{std::min(limit, highest_limit)} {}

    // The transaction's response is a `partial` range of the file that the host has by this name.
    void begin(Transaction& transaction, Bytes host, Bytes name, const BodyRange& range);
    // These do nothing for any other transaction.
    void append(Transaction& transaction, Bytes bytes);
    // The bytes so far are all that is known of the range.
    void end(Transaction& transaction, const File::Settings& settings);

private:
    struct Whole {
        ByteBuffer host, name;
        std::uint64_t size;
        ScatteredBytes content;
    };
    // A response that is still arriving.
    struct Part {
        std::uint64_t transaction;
        ByteBuffer host, name;
        BodyRange range;
        ByteBuffer content;
    };

    std::pmr::list<Part>::iterator find_part(const Transaction& transaction);
    std::pmr::list<Whole>::iterator whole_for(Part& part, Transaction& transaction);
    std::size_t held() const;

    // The oldest come first, and give way to new ones.
    std::pmr::list<Whole> wholes_;
    std::pmr::list<Part> parts_;
    std::size_t limit_;
};

}  // namespace hornbill::http
