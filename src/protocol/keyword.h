// The rows with which a protocol adds to the rule language. Rows of the same name in several
// protocols are one keyword, which matches in each of them.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/byte_buffer.h"
#include "base/interval_set.h"
#include "protocol/transaction.h"
#include "protocol/witness.h"

namespace hornbill {

// The progress that a transaction needs before something can be read, in each direction.
using Readiness = PerDirection<Progress>;

constexpr Readiness in_request(Progress progress) { return {progress, never}; }
constexpr Readiness in_response(Progress progress) { return {never, progress}; }

struct BufferRequest {
    Direction direction;
    std::size_t index;    // counts up from 0 for a `multiple` buffer, until there is no more
    ByteBuffer& scratch;  // empty; for bytes that have to be put together
};

// Bytes of a transaction that `content`, `pcre` and the like can be pointed at.
struct StickyBuffer {
    enum class Shape : std::uint8_t {
        single,
        multiple,    // each instance is matched by itself
        file_names,  // the name of each of its `files`
        file_types,  // what libmagic says of each of its `files`
        body,        // the transaction's `body`, in windows
        files,       // the content of each of its `files`, in windows
    };

    std::string_view name;
    std::string_view help;
    Readiness ready;
    // No value means absent, which is not the same as empty. Null for bodies and files.
    std::optional<Bytes> (*read)(const Transaction&, const BufferRequest&) = nullptr;
    Shape shape = Shape::single;
    // Other spellings.
    std::array<std::string_view, 2> aliases{};
    // The old spelling that follows a `content` and moves it here, such as `http_uri`.
    std::string_view modifier{};
    // The letter after a regular expression that does the same.
    char pcre_flag = '\0';
    // Without `fast_pattern`, a rule's literal comes from its buffer of lowest rank. Raw payload
    // has 3, and buffers that hardly vary have 4.
    std::uint8_t prefilter_rank = 2;
    // Throws an Error for a `content` that could never match here. Optional.
    void (*check_content)(Bytes pattern, bool nocase) = nullptr;
    // For a buffer that is always in one case: brings each byte of a `content` into it. Optional.
    char (*fold_content)(char) = nullptr;
    // A key of the protocol's section which, if it is `no`, takes the buffer away.
    std::string_view disabled_by{};
};

using TransactionTest = KeywordTest<const Transaction&, Direction>;

// The sizes that a test allows a sticky buffer to have.
struct SizeLimit {
    std::string_view buffer;
    NumberSet sizes;
};

// Any other test of a transaction, such as `urilen` or `tls.version`.
struct TransactionKeyword {
    std::string_view name;
    std::string_view help;
    Readiness ready;
    // Takes the trimmed text after the colon, quotes and all. Throws an Error if it is faulty.
    TransactionTest (*compile)(std::string_view argument);
    std::string_view alias{};
    bool once = false;  // a second one in a rule could only contradict the first
    SizeLimit (*size_limit)(std::string_view argument) = nullptr;  // optional
};

// The text of an argument such as `!"a \"b\""`, without its quotes and escapes.
struct QuotedText {
    std::string text;
    bool negated;
};
QuotedText parse_quoted(std::string_view argument);

}  // namespace hornbill
