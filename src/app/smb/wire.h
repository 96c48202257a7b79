// What the formats of SMB 1 (MS-CIFS, MS-SMB) and of SMB 2 and 3 (MS-SMB2) have in common.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/byte_buffer.h"
#include "base/cursor.h"
#include "base/direction.h"
#include "codec/utf16.h"

namespace hornbill::smb {

// Before each message are a type and a 24-bit size (RFC 1002, section 4.3.1; MS-SMB2, section 2.1).
struct NetbiosHeader {
    static constexpr std::size_t size = 4;
    static constexpr std::uint8_t session_message = 0;

    explicit constexpr NetbiosHeader(Cursor in) : type{in.u8()}, length{in.be24()} {}

    constexpr bool has_known_type() const {
        return type == session_message || (type >= 0x81 && type <= 0x85);
    }

    std::uint8_t type;
    std::uint32_t length;
};

// A message starts with one of these bytes, and then "SMB".
enum class Format : std::uint8_t { none = 0, encrypted = 0xfd, smb2 = 0xfe, smb1 = 0xff };
inline constexpr std::size_t magic_size = 4;

constexpr bool has_magic(Bytes message) { return after(message, 1).starts_with("SMB"); }
constexpr Format format_of(Bytes message) {
    const Format format{Cursor{message}.u8()};
    return has_magic(message) && format >= Format::encrypted ? format : Format::none;
}

namespace nt {

inline constexpr std::uint32_t success = 0;
inline constexpr std::uint32_t pending = 0x103;
inline constexpr std::uint32_t buffer_overflow = 0x80000005;
inline constexpr std::uint32_t end_of_file = 0xc0000011;

}  // namespace nt

struct Status {
    // Overflow means that a pipe has more to be read.
    bool comes_with_data() const { return code == nt::success || code == nt::buffer_overflow; }

    std::uint32_t code = nt::success;
    bool is_dos_error = false;  // a class and a number, from before NT
};

struct Header {
    std::uint8_t version = 0;  // 1, or 2 for all later dialects
    std::uint16_t command = 0;
    Direction direction = Direction::to_server;
    Status status{};
    std::uint64_t session = 0;
    std::uint32_t tree = 0;
    std::uint64_t message_id = 0;
};

// One command with its header, from which its offsets count.
struct Message {
    // False if they lie outside it.
    bool has(std::size_t offset, std::size_t size) const {
        return size == 0 || offset + size <= bytes.size();
    }
    Bytes at(std::size_t offset, std::size_t size) const {
        return first(after(bytes, offset), size);
    }

    Header header;
    Bytes bytes;
    std::uint64_t tail = 0;  // how much more of a read or write is still to come
};

// A GUID, or what names an open file.
struct Handle {
    static Handle of(Bytes wire) {
        Handle handle{.size = static_cast<std::uint8_t>(wire.size())};
        std::ranges::copy(first(wire, handle.bytes.size()), handle.bytes.begin());
        return handle;
    }
    auto operator<=>(const Handle&) const = default;

    std::array<char, 16> bytes{};
    std::uint8_t size = 0;
    std::uint16_t user = 0;  // the two bytes of SMB 1 are unique only with this
};

inline constexpr std::size_t longest_name = 4096;

// A name as UTF-8, without NULs. Of one that is not `unicode`, or is faulty, the bytes stay.
inline ByteBuffer decode_name(Memory& memory, Bytes text, bool unicode = true) {
    text = first(text, 2 * longest_name);
    ByteBuffer name{memory};
    if (!unicode || !append_utf16(name, text, std::endian::little)) name.assign(text);
    const auto zeros = std::ranges::remove(name.writable(), '\0');
    name.truncate(name.size() - zeros.size());
    return name;
}

// Windows counts tenths of microseconds since 1601 (MS-DTYP, section 2.3.3).
constexpr std::uint32_t to_epoch_seconds(std::uint64_t file_time) {
    constexpr std::uint64_t seconds_before_1970 = 11'644'473'600;
    const std::uint64_t seconds = file_time / 10'000'000;
    return static_cast<std::uint32_t>(seconds - std::min(seconds, seconds_before_1970));
}

// SMB 1 offers dialects as a format byte and a name, each ended by a zero. `visit` gets the two.
template <typename Visit>
void for_each_offer(Bytes offers, Visit visit) {
    for (std::size_t end = offers.find('\0'); end != Bytes::npos; end = offers.find('\0')) {
        visit(first(offers, end));
        offers = after(offers, end + 1);
    }
}

}  // namespace hornbill::smb
