#include "rules/lists/countries.h"

#include <arpa/inet.h>
#include <maxminddb.h>
#include <netinet/in.h>

#include <array>

#include "base/error.h"

namespace hornbill {
namespace {

template <typename SocketAddress>
MMDB_lookup_result_s look_up(const MMDB_s& database, const SocketAddress& address) {
    int ignored = 0;  // such as IPv6 in a database of IPv4, which then has no entry
    return MMDB_lookup_sockaddr(&database, reinterpret_cast<const sockaddr*>(&address), &ignored);
}

MMDB_lookup_result_s look_up_address(const MMDB_s& database, const Address& address) {
    if (address.version == 4) {
        sockaddr_in v4{};
        v4.sin_family = AF_INET;
        v4.sin_addr.s_addr = htonl(static_cast<std::uint32_t>(address.low));
        return look_up(database, v4);
    }
    sockaddr_in6 v6{};
    v6.sin6_family = AF_INET6;
    for (unsigned i = 0; i < 16; ++i)
        v6.sin6_addr.s6_addr[i] =
            static_cast<std::uint8_t>((i < 8 ? address.high : address.low) >> (56 - (i % 8 * 8)));
    return look_up(database, v6);
}

}  // namespace

Countries::Countries(const std::string& path) {
    auto opened = std::make_unique<MMDB_s>();
    if (const int status = MMDB_open(path.c_str(), MMDB_MODE_MMAP, opened.get());
        status != MMDB_SUCCESS)
        throw Error{"cannot read {}: {}", path, MMDB_strerror(status)};
    database_ = {opened.release(),
                 [](MMDB_s* database) { MMDB_close(std::unique_ptr<MMDB_s>{database}.get()); }};
}

std::string_view Countries::of(const Address& address) const {
    constexpr std::array<const char*, 3> path{"country", "iso_code", nullptr};
    MMDB_lookup_result_s result = look_up_address(*database_, address);
    MMDB_entry_data_s code{};
    const bool found = result.found_entry &&
                       MMDB_aget_value(&result.entry, &code, path.data()) == MMDB_SUCCESS &&
                       code.has_data && code.type == MMDB_DATA_TYPE_UTF8_STRING;
    return found ? std::string_view{code.utf8_string, code.data_size} : "";
}

}  // namespace hornbill
