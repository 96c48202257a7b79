#include "app/tls/plain_port.h"

#include <algorithm>
#include <array>

namespace hornbill::tls {
namespace {

struct Service {
    Bytes alpn;
    std::uint16_t port, plain_port;
};

constexpr auto services = std::to_array<Service>({
    {"http/1.1", 443, 80},
    {"h2", 443, 80},
    {"dot", 853, 53},
    {"smtp", 465, 25},
    {"ftp", 990, 21},
    {"imap", 993, 143},
    {"pop3", 995, 110},
    {"ldap", 636, 389},
    {"ldap", 3269, 3268},
    {"telnet", 992, 23},
    {"sip/2", 5061, 5060},
    {"mqtt", 8883, 1883},
    {"irc", 6697, 6667},
    {"postgresql", 5432, 5432},
    {"modbus", 802, 502},
    {"dnp3", 19999, 20000},
});

}  // namespace

std::uint16_t plain_port_of(Bytes alpn, std::uint16_t port) {
    const auto* found = std::ranges::find(services, alpn, &Service::alpn);
    if (found == services.end()) found = std::ranges::find(services, port, &Service::port);
    return found != services.end() ? found->plain_port : 0;
}

}  // namespace hornbill::tls
