#include "capture/live/receive_hash.h"

#include <array>

#include "base/descriptor.h"

#ifdef HAVE_LINUX
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#endif

namespace hornbill {

// Toeplitz is symmetric with a key that repeats every 16 bits (Woo and Park, "Scalable TCP Session
// Monitoring with Symmetric Receive-side Scaling", 2012).
ReceiveHash ReceiveHash::judge(std::uint8_t function, std::uint8_t transform, Bytes key) {
    constexpr std::uint8_t toeplitz = 1, exclusive_or = 2;
    if (transform != 0 || function == exclusive_or) return {true, key.size()};
    const bool hides_key = key.size() < 4 || key.find_first_not_of('\0') == Bytes::npos;
    if (function != toeplitz || hides_key) return {};
    const Bytes used = first(key, 40);  // for two IPv6 addresses and the ports
    return {used.starts_with(after(used, 2)), key.size()};
}

#ifdef HAVE_LINUX

ReceiveHash ReceiveHash::of(const std::string& interface) {
    // `ethtool_rxfh`, whose `input_xfrm` the headers before Linux 6.8 lack.
    struct Query {
        std::uint32_t command = ETHTOOL_GRSSH, context = 0, table_size = 0, key_size = 0;
        std::uint8_t function = 0, transform = 0;
        std::array<std::uint8_t, 6> reserved{};
        std::array<char, 256> key{};
    } query;
    const Descriptor channel{socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    ifreq request{};
    if (interface.size() >= sizeof request.ifr_name) return {};
    interface.copy(request.ifr_name, interface.size());
    request.ifr_data = reinterpret_cast<char*>(&query);
    // The first answer has the sizes.
    if (ioctl(channel.get(), SIOCETHTOOL, &request) != 0 || query.key_size > query.key.size())
        return {};
    query = {.key_size = query.key_size};
    if (ioctl(channel.get(), SIOCETHTOOL, &request) != 0) return {};
    return judge(query.function, query.transform, {query.key.data(), query.key_size});
}

#else

ReceiveHash ReceiveHash::of(const std::string& /*interface*/) { return {}; }

#endif

}  // namespace hornbill
