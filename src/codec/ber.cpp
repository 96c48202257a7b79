#include "codec/ber.h"

#include <algorithm>
#include <utility>

#include "base/encoding.h"

namespace hornbill::ber {
namespace {

constexpr unsigned more_follows = 0x80;
constexpr unsigned low_seven_bits = 0x7f;

}  // namespace

// X.690, sections 8.1.2 and 8.1.3. A tag number or a length beyond 32 bits is malformed.
std::optional<Header> read_header(Cursor& in) {
    constexpr unsigned long_tag = 0x1f;
    const unsigned identifier = in.u8();
    Header header{.tag = {static_cast<Class>(identifier >> 6U), identifier & long_tag},
                  .constructed = (identifier & 0x20U) != 0};
    if (header.tag.number == long_tag) {
        // Leading zeros are forbidden, and with them a header could be of any size.
        if (Cursor{in}.u8() == more_follows) return std::nullopt;
        header.tag.number = 0;
        for (unsigned byte = more_follows; byte >= more_follows;) {
            if (header.tag.number > UINT32_MAX >> 7U) return std::nullopt;
            byte = in.u8();
            header.tag.number = header.tag.number << 7U | (byte & low_seven_bits);
        }
    }

    const unsigned form = in.u8();
    if (form == more_follows) return header.constructed ? std::optional{header} : std::nullopt;
    if (form == UINT8_MAX) return std::nullopt;
    std::uint32_t length = form < more_follows ? form : 0;
    for (unsigned left = form; left > more_follows; --left) {
        if (length > UINT32_MAX >> 8U) return std::nullopt;
        length = length << 8U | in.u8();
    }
    header.length = length;
    return header;
}

Element Reader::next() {
    const std::optional<Header> header = read_header(in_);
    if (!header || in_.overrun()) {
        fail(header ? Fault::truncated_header : Fault::malformed);
        return {};
    }
    const Bytes content = header->length ? in_.take(*header->length) : take_indefinite();
    if (in_.overrun()) fail(Fault::truncated_content);
    return failed() ? Element{} : Element{header->tag, header->constructed, content};
}

Bytes Reader::take(Tag tag) {
    const Element element = next();
    if (element.tag == tag) return element.content;
    fail(Fault::unexpected_tag);
    return {};
}

bool Reader::next_is(Tag tag) const {
    Cursor ahead = in_;
    const std::optional<Header> header = read_header(ahead);
    return !empty() && header && header->tag == tag;
}

std::optional<Bytes> Reader::take_if(Tag tag) {
    if (!next_is(tag)) return std::nullopt;
    return next().content;
}

// X.690, section 8.3. Leading zeros, which it forbids but servers accept, are passed over.
std::int64_t Reader::take_integer(Tag tag) {
    const Bytes content = take(tag);
    if (content.empty()) fail();
    std::int64_t value = !content.empty() && octet(content.front()) > INT8_MAX ? -1 : 0;
    for (const char byte : content) {
        if (value > INT64_MAX / 256 || value < INT64_MIN / 256) {
            fail();
            return 0;
        }
        value = (value * 256) + octet(byte);
    }
    return value;
}

std::uint32_t Reader::take_unsigned(Tag tag) {
    const std::int64_t value = take_integer(tag);
    if (std::in_range<std::uint32_t>(value)) return static_cast<std::uint32_t>(value);
    fail();
    return 0;
}

Reader Reader::enter(Tag tag) {
    Reader inner{take(tag)};
    inner.fault_ = fault_;
    return inner;
}

void Reader::fail(Fault fault) {
    if (!failed()) fault_ = fault;
    in_ = Cursor{{}};
}

// Up to the end-of-contents mark of this level (X.690, section 8.1.3.6).
Bytes Reader::take_indefinite() {
    const Bytes start = in_.rest();
    for (std::size_t depth = 1; !in_.overrun();) {
        const std::size_t size = start.size() - in_.remaining();
        const std::optional<Header> header = read_header(in_);
        if (!header) {
            fail(Fault::malformed);
            break;
        }
        if (!header->length) {
            ++depth;
        } else if (header->tag != universal(0) || header->length != 0U) {
            in_.skip(*header->length);
        } else if (--depth == 0) {
            return first(start, size);
        }
    }
    return {};
}

// X.690, section 8.19: seven bits to a byte, with the first two arcs in one number.
void append_object_identifier(ByteBuffer& out, Bytes content) {
    std::uint64_t arc = 0;
    bool is_first = true;
    for (const char byte : content) {
        arc = arc << 7U | (octet(byte) & low_seven_bits);
        if (octet(byte) >= more_follows) continue;
        if (std::exchange(is_first, false)) {
            const std::uint64_t root = std::min<std::uint64_t>(arc / 40, 2);
            append_decimal(out, root);
            arc -= 40 * root;
        }
        out.append('.');
        append_decimal(out, std::exchange(arc, 0));
    }
}

}  // namespace hornbill::ber
