// Hosts and URLs, brought into one form whether a list or the traffic spells them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/address.h"

namespace hornbill::ioc {

inline constexpr std::size_t longest_name = 253;  // RFC 1035, section 2.3.4

// RFC 3986, section 3. Any part may be missing, the scheme too.
struct Url {
    explicit Url(std::string_view text);

    std::string_view scheme, user, host, port;
    std::string_view target;  // the path and the query
};

// With or without the brackets of IPv6.
std::optional<Address> address_of_host(std::string_view host);

// In lower case, and without the dot of the root.
void append_host(std::string& out, std::string_view host);
// In lower case, with its escapes decoded and without the punctuation of a sentence at its end.
void append_target(std::string& out, std::string_view target);

}  // namespace hornbill::ioc
