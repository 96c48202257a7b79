// Reads ASN.1's Basic Encoding Rules (ITU-T X.690), and so DER too.
#pragma once

#include <cstdint>
#include <optional>

#include "base/byte_buffer.h"
#include "base/cursor.h"

namespace hornbill::ber {

enum class Class : std::uint8_t { universal, application, context, private_use };

// Says what an element is, whether it is primitive or constructed.
struct Tag {
    Class type = Class::universal;
    std::uint32_t number = 0;

    constexpr bool operator==(const Tag&) const = default;
};

constexpr Tag universal(std::uint32_t number) { return {Class::universal, number}; }
constexpr Tag application(std::uint32_t number) { return {Class::application, number}; }
constexpr Tag context(std::uint32_t number) { return {Class::context, number}; }

inline constexpr Tag boolean = universal(1);
inline constexpr Tag integer = universal(2);
inline constexpr Tag bit_string = universal(3);
inline constexpr Tag octet_string = universal(4);
inline constexpr Tag object_identifier = universal(6);
inline constexpr Tag enumerated = universal(10);
inline constexpr Tag sequence = universal(16);
inline constexpr Tag set = universal(17);
inline constexpr Tag utc_time = universal(23);
inline constexpr Tag generalized_time = universal(24);
inline constexpr Tag general_string = universal(27);
inline constexpr Tag bmp_string = universal(30);

struct Element {
    Tag tag;
    bool constructed = false;
    Bytes content;
};

// What the first bytes of an element say of it.
struct Header {
    Tag tag;
    bool constructed = false;
    std::optional<std::uint32_t> length;  // of the content; none for the indefinite form
};

// None if it is malformed. If it is only cut short, the cursor has overrun.
std::optional<Header> read_header(Cursor& in);

enum class Fault : std::uint8_t {
    none,
    truncated_header,
    truncated_content,
    malformed,
    unexpected_tag,
};

// Reads the elements of one level. As with a Cursor, a fault stays and later reads give nothing,
// so a structure needs one check, after its reads.
class Reader {
public:
    explicit Reader(Bytes bytes) : in_{bytes} {}

    Element next();
    // The content of the next element, which must have this tag.
    Bytes take(Tag tag);
    // The same for an optional element. Any other stays unread.
    std::optional<Bytes> take_if(Tag tag);
    // A reader of the next element's content. It inherits a fault of this one.
    Reader enter(Tag tag);
    // The next element as a number in two's complement, which must fit.
    std::int64_t take_integer(Tag tag = integer);
    // The same for one from 0 to 2^32 - 1.
    std::uint32_t take_unsigned(Tag tag = integer);

    // Gives `read` a reader of the next element's content, and takes over any fault that it meets.
    template <typename Read>
    void within(Tag tag, Read read) {
        Reader inner = enter(tag);
        read(inner);
        if (inner.failed()) fail(inner.fault());
    }
    // The same for an optional element.
    template <typename Read>
    void within_if(Tag tag, Read read) {
        if (next_is(tag)) within(tag, read);
    }
    // The same for a SEQUENCE OF or SET OF. Each call of `read_item` must read an element.
    template <typename Read>
    void each_within(Tag tag, Read read_item) {
        within(tag, [&](Reader& items) {
            while (!items.empty()) read_item(items);
        });
    }

    bool next_is(Tag tag) const;
    // For a value that the caller finds wrong.
    void fail(Fault fault = Fault::malformed);

    Bytes rest() const { return in_.rest(); }
    bool empty() const { return in_.empty(); }
    Fault fault() const { return fault_; }
    bool failed() const { return fault_ != Fault::none; }

private:
    Bytes take_indefinite();

    Cursor in_;
    Fault fault_ = Fault::none;
};

// The content of an object identifier, as `1.2.840`. Arcs keep their low 64 bits.
void append_object_identifier(ByteBuffer& out, Bytes content);

}  // namespace hornbill::ber
