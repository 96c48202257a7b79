// The DNS wire format (RFC 1035, section 4), which mDNS shares.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/byte_buffer.h"
#include "base/cursor.h"
#include "base/named.h"

namespace hornbill::dns {

inline constexpr auto event_names = std::to_array<std::string_view>({
    "malformed_data",
    "not_request",
    "not_response",
    "z_flag_set",
    "invalid_opcode",
    "name_too_long",
    "infinite_loop",
    "too_many_labels",
    "invalid_additionals",
    "invalid_authorities",
});
using Event = Named<event_names>;
using Events = NamedSet<event_names>;

// The types whose data we understand. Any other number is a type too.
enum class Type : std::uint16_t {
    a = 1,
    ns = 2,
    cname = 5,
    soa = 6,
    null = 10,
    ptr = 12,
    mx = 15,
    txt = 16,
    aaaa = 28,
    srv = 33,
    opt = 41,
    sshfp = 44,
};

enum class Section : std::uint8_t { questions, answers, authorities, additionals };

enum class Flag : std::uint16_t {
    response = 0x8000,
    authoritative = 0x0400,
    truncated = 0x0200,
    recursion_desired = 0x0100,
    recursion_available = 0x0080,
    reserved = 0x0040,
    authentic_data = 0x0020,
    checking_disabled = 0x0010,
};

struct Header {
    static constexpr std::size_t size = 12;

    std::uint16_t id = 0;
    std::uint16_t flags = 0;
    std::array<std::uint16_t, 4> counts{};  // by section

    constexpr bool has(Flag flag) const { return (flags & static_cast<unsigned>(flag)) != 0; }
    constexpr unsigned opcode() const { return flags >> 11U & 0xfU; }
    constexpr unsigned rcode() const { return flags & 0xfU; }
    constexpr std::size_t records() const {
        return std::size_t{counts[0]} + counts[1] + counts[2] + counts[3];
    }
};

// The header at the front of `bytes`, if it could be that of a message of `message_size` bytes.
std::optional<Header> read_header(Bytes bytes, std::size_t message_size);

// Some of a message's bytes: a dotted name, or data as it was sent.
struct Field {
    std::uint32_t offset = 0;
    std::uint16_t size = 0;
    bool truncated = false;
};

// A question or a resource record.
struct Record {
    Field name;
    Field target;   // the name in the data of CNAME, MX, NS, PTR and SRV; SOA's primary server
    Field mailbox;  // of SOA
    Field data;     // what the data holds besides those names
    std::uint32_t ttl = 0;
    Type type{};
};

class Message {
public:
    // Longer names are cut, and so are those with more labels and pointers.
    static constexpr std::size_t longest_name = 1025;
    static constexpr std::size_t most_labels = 255;

    explicit Message(Memory& memory) : bytes_{memory}, records_{&memory} {}

    // Fails if a question or an answer is malformed. A fault in a later section is an event, and
    // leaves that section and any after it empty.
    bool read(const Header& header, Bytes wire, Events& events);
    // Whether `read` would succeed.
    static bool is_readable(const Header& header, Bytes wire);

    const Header& header() const { return header_; }
    std::span<const Record> records() const { return records_; }
    std::span<const Record> operator[](Section section) const {
        const auto index = static_cast<std::size_t>(section);
        return records().subspan(starts_[index], starts_[index + 1] - starts_[index]);
    }
    Bytes operator[](Field field) const {
        return first(after(bytes_.view(), field.offset), field.size);
    }

private:
    class Reader;

    Header header_;
    std::array<std::uint16_t, 5> starts_{};  // of each section in `records_`, and the end
    ByteBuffer bytes_;
    PoolVector<Record> records_;
};

// The character strings in the data of TXT (RFC 1035, section 3.3.14). Returns whether they fit.
template <typename Visit>
bool for_each_string(Bytes data, Visit visit) {
    Cursor in{data};
    while (!in.empty()) visit(in.take(in.u8()));
    return !in.overrun();
}

// The code and value of each option in the data of OPT (RFC 6891, section 6.1.2), likewise.
template <typename Visit>
bool for_each_option(Bytes data, Visit visit) {
    Cursor in{data};
    while (!in.empty()) {
        const std::uint16_t code = in.be16();
        visit(code, in.take(in.be16()));
    }
    return !in.overrun();
}

}  // namespace hornbill::dns
