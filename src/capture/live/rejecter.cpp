#include "capture/live/rejecter.h"

#include <libnet.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "flow/flow_key.h"

namespace hornbill {
namespace {

constexpr std::uint8_t hop_limit = 64;

// Null on failure, unless it `is_needed`.
libnet_t* open_context(int type, const char* device = nullptr, bool is_needed = false) {
    std::array<char, LIBNET_ERRBUF_SIZE> message{};
    libnet_t* context = libnet_init(type, device, message.data());
    if (context == nullptr && is_needed)
        throw Error{"cannot open {} to send rejections: {}", device, trim(message.data())};
    return context;
}

bool is_one_host(const Address& address) {
    if (address.version == 4) return address.low != 0 && address.low < 0xe0000000;
    return (address.high != 0 || address.low != 0) && address.high >> 56U != 0xff;
}

// Answering these would start a storm, as the sensor sees its own answers (RFC 9293, 3.10.7.1;
// RFC 1122, 3.2.2; RFC 4443, 2.4).
bool may_be_answered(const Packet& packet) {
    constexpr std::uint8_t first_informational_type = 128;
    if (packet.ip_version() == 0 || packet.ip.fragment_offset != 0 || packet.layer->depth > 0)
        return false;
    if (!is_one_host(packet.ends.source) || !is_one_host(packet.ends.destination)) return false;
    if (packet.is_tcp()) return !packet.tcp.has(tcp_flag::rst);
    if (packet.headers.has("icmpv6")) return packet.icmp.type >= first_informational_type;
    return !is_icmp_error(packet);
}

// These build a header in front of what is there, and return the size of all of it.

// A reset counts only with the very number that its receiver expects (RFC 5961, 3.2).
std::size_t build_reset(libnet_t* context, const Packet& packet, bool to_source, bool was_dropped) {
    const TcpFields& tcp = packet.tcp;
    const std::uint32_t next = tcp.sequence + static_cast<std::uint32_t>(packet.payload.size()) +
                               (tcp.has(tcp_flag::syn) ? 1 : 0) + (tcp.has(tcp_flag::fin) ? 1 : 0);
    const std::uint32_t awaited = tcp.has(tcp_flag::ack) ? tcp.acknowledgement : 0;
    const std::uint32_t delivered = was_dropped ? tcp.sequence : next;
    const Endpoints ends = to_source ? packet.ends.reversed() : packet.ends;
    libnet_build_tcp(ends.source_port, ends.destination_port, to_source ? awaited : delivered,
                     to_source ? next : awaited, tcp_flag::rst | tcp_flag::ack, 0, 0, 0,
                     LIBNET_TCP_H, nullptr, 0, context, 0);
    return LIBNET_TCP_H;
}

std::size_t build_unreachable(libnet_t* context, const Packet& packet) {
    constexpr std::size_t longest_quote = 512;  // within every link's MTU
    constexpr std::size_t header_size = 8;
    ByteBuffer quote;
    quote.append(packet.ip.header);
    quote.append(first(packet.ip.content, 64));
    quote.truncate(longest_quote);
    std::uint8_t* bytes = as_octets(quote.writable().data());
    const auto size = static_cast<std::uint32_t>(quote.size());
    if (packet.ip_version() == 4) {
        libnet_build_icmpv4_unreach(ICMP_UNREACH, ICMP_UNREACH_HOST_PROHIB, 0, bytes, size, context,
                                    0);
    } else {
        libnet_build_icmpv6_unreach(ICMP6_UNREACH, ICMP6_ADM_PROHIBITED, 0, bytes, size, context,
                                    0);
    }
    return header_size + size;
}

libnet_in6_addr as_libnet_v6(const Address& address) {
    ByteBuffer bytes;
    append_address_bytes(bytes, address);
    return load_word<libnet_in6_addr>(bytes.view(), 0);
}

void build_ip(libnet_t* context, const Endpoints& ends, bool is_tcp, std::size_t content_size) {
    if (ends.source.version == 4) {
        libnet_build_ipv4(static_cast<std::uint16_t>(LIBNET_IPV4_H + content_size), 0, 0, 0,
                          hop_limit, is_tcp ? ip_protocol::tcp : ip_protocol::icmp, 0,
                          htonl(static_cast<std::uint32_t>(ends.source.low)),
                          htonl(static_cast<std::uint32_t>(ends.destination.low)), nullptr, 0,
                          context, 0);
    } else {
        libnet_build_ipv6(0, 0, static_cast<std::uint16_t>(content_size),
                          is_tcp ? ip_protocol::tcp : ip_protocol::icmpv6, hop_limit,
                          as_libnet_v6(ends.source), as_libnet_v6(ends.destination), nullptr, 0,
                          context, 0);
    }
}

void build_ethernet(libnet_t* context, const Packet& packet, bool to_source) {
    const std::uint8_t* to = as_octets(packet.ethernet.data());
    const std::uint8_t* from = as_octets(after(packet.ethernet, 6).data());
    if (to_source) std::swap(to, from);
    const std::uint16_t type = packet.ip_version() == 4 ? ETHERTYPE_IP : ETHERTYPE_IPV6;
    if (packet.vlans.count == 0) {
        libnet_build_ethernet(to, from, type, nullptr, 0, context, 0);
    } else {
        libnet_build_802_1q(to, from, ETHERTYPE_VLAN, 0, 0, packet.vlans.ids[0], type, nullptr, 0,
                            context, 0);
    }
}

}  // namespace

Rejecter::Rejecter(const LiveSettings& settings, const std::string& device)
    : routed_v4_{open_context(LIBNET_RAW4), libnet_destroy},
      routed_v6_{open_context(LIBNET_RAW6), libnet_destroy} {
    // An interface that is read or copied to is waited for.
    const bool is_needed = !device.empty() && std::ranges::count(settings.interfaces, device,
                                                                 &InterfaceSettings::name) == 0;
    for (const InterfaceSettings& interface : settings.interfaces) {
        Devices devices{device, device};
        if (device.empty() && !interface.copy_to.empty())
            devices = {interface.name, interface.copy_to};
        for (const std::string& name : {devices.to_source, devices.to_destination})
            if (!name.empty() && !links_.contains(name))
                links_.try_emplace(name, open_context(LIBNET_LINK, name.c_str(), is_needed),
                                   libnet_destroy);
        devices_[interface.name] = std::move(devices);
    }
}

bool Rejecter::reject(const Packet& packet, const Verdict& verdict, const std::string& interface) {
    if (!may_be_answered(packet)) return true;
    const std::scoped_lock lock{mutex_};
    const Devices& devices = devices_[interface];
    const bool was_dropped = verdict.dropped.has_value();
    bool is_sent = true;
    if (verdict.rejected != Rejected::destination)
        is_sent = answer(packet, true, was_dropped, devices.to_source);
    if (verdict.rejected != Rejected::source)
        is_sent = answer(packet, false, was_dropped, devices.to_destination) && is_sent;
    return is_sent;
}

bool Rejecter::answer(const Packet& packet, bool to_source, bool was_dropped,
                      const std::string& device) {
    const bool is_routed = device.empty() || packet.ethernet.empty();
    if (!is_routed && !links_.at(device))
        links_.at(device).reset(open_context(LIBNET_LINK, device.c_str()));
    const Context& routed = packet.ip_version() == 4 ? routed_v4_ : routed_v6_;
    libnet_t* context = (is_routed ? routed : links_.at(device)).get();
    if (context == nullptr) return false;

    libnet_clear_packet(context);
    const std::size_t size = packet.is_tcp() ? build_reset(context, packet, to_source, was_dropped)
                                             : build_unreachable(context, packet);
    build_ip(context, to_source ? packet.ends.reversed() : packet.ends, packet.is_tcp(), size);
    if (!is_routed) build_ethernet(context, packet, to_source);
    return libnet_write(context) > 0;
}

}  // namespace hornbill
