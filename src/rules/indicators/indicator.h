#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/address.h"

namespace hornbill::ioc {

enum class Kind : std::uint8_t {
    address,
    network,  // or any other range
    domain,
    url,
    mailbox,
    md5,   // of a file, or a JA3
    sha1,  // of a file or a certificate
    sha256,
    ja3,
    ja4,
};

inline constexpr std::size_t kind_count = static_cast<std::size_t>(Kind::ja4) + 1;

std::string_view name_of(Kind kind);

constexpr bool is_digest(Kind kind) { return kind >= Kind::md5; }

// One object can read many in turn, and so keeps its memory.
struct Indicator {
    static constexpr std::size_t longest = 8192;

    // Returns whether the word is one.
    bool read(std::string_view word);
    // For an address whose port is written apart. Returns whether that is one.
    bool read_port(std::string_view word);

    Kind kind{};
    std::string text;  // as alerts show it
    std::string key;   // as it is looked up, unless it is of addresses
    Address first, last;
    std::uint16_t port = 0;  // of an address; 0 is any
    bool was_defanged = false;
    bool was_link = false;  // a URL or a mailbox, as a reference or a reporter would be
};

}  // namespace hornbill::ioc
