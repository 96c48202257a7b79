#include "capture/live/packet_socket.h"

#include "base/error.h"
#include "capture/live/tap.h"

#ifdef HAVE_LINUX

#include <arpa/inet.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <pcap/pcap.h>
#include <sys/ioctl.h>

#include <cerrno>

namespace hornbill {
namespace {

constexpr std::array<BpfInstruction, 1> take_nothing{{{BPF_RET | BPF_K, 0, 0, 0}}};
constexpr std::array<BpfInstruction, 1> take_all{{{BPF_RET | BPF_K, 0, 0, UINT32_MAX}}};

constexpr BpfInstruction load_from_ip_header(int offset) {
    return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(SKF_NET_OFF + offset)};
}

// A symmetric hash of the ends of the two addresses. Unlike the kernel's own, it gives a fragment
// to the socket that has the rest of its flow.
constexpr auto hash_of_address_pair = std::to_array<BpfInstruction>({
    {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(SKF_AD_OFF + SKF_AD_PROTOCOL)},
    {BPF_JMP | BPF_JEQ | BPF_K, 0, 4, ETH_P_IP},
    load_from_ip_header(12),
    {BPF_MISC | BPF_TAX, 0, 0, 0},
    load_from_ip_header(16),
    {BPF_JMP | BPF_JA, 0, 0, 4},
    {BPF_JMP | BPF_JEQ | BPF_K, 0, 7, ETH_P_IPV6},
    load_from_ip_header(20),
    {BPF_MISC | BPF_TAX, 0, 0, 0},
    load_from_ip_header(36),
    {BPF_ALU | BPF_ADD | BPF_X, 0, 0, 0},
    {BPF_ALU | BPF_MUL | BPF_K, 0, 0, 0x9e3779b1},
    {BPF_ALU | BPF_RSH | BPF_K, 0, 0, 16},
    {BPF_RET | BPF_A, 0, 0, 0},
    {BPF_RET | BPF_K, 0, 0, 0},
});

bool set_program(int socket, int level, int option, std::span<const BpfInstruction> program) {
    std::vector<sock_filter> code;
    for (const auto& [operation, if_true, if_false, operand] : program)
        code.push_back({operation, if_true, if_false, operand});
    return set_option(socket, level, option,
                      sock_fprog{static_cast<unsigned short>(code.size()), code.data()});
}

// A program returns how much of the frame to keep, and libpcap's most is less than BIG TCP's.
std::vector<BpfInstruction> uncut(std::vector<BpfInstruction> program) {
    for (BpfInstruction& each : program)
        if (each.operation == (BPF_RET | BPF_K) && each.operand != 0) each = take_all.front();
    return program;
}

// Nothing for a kind of device whose header has no decoder.
std::optional<LinkType> link_type_of(unsigned device_type) {
    switch (device_type) {
        case ARPHRD_ETHER:
        case ARPHRD_LOOPBACK: return LinkType::ethernet;
        case ARPHRD_NONE:
        case ARPHRD_RAWIP: return LinkType::raw;
        case ARPHRD_CISCO: return LinkType::cisco_hdlc;
        case ARPHRD_IEEE80211: return LinkType::ieee802_11;
        case ARPHRD_IEEE80211_PRISM: return LinkType::prism;
        case ARPHRD_IEEE80211_RADIOTAP: return LinkType::radiotap;
        default: return std::nullopt;
    }
}

unsigned fanout_of(const Interface& interface) {
    using enum InterfaceSettings::Fanout;
    constexpr unsigned ignore_outgoing = 0x4000;  // kernels before 6.2 take no notice of it
    const bool copies = interface.copy != InterfaceSettings::Copy::none;
    const unsigned flags = copies ? ignore_outgoing : 0;
    if (interface.fanout == by_cpu) return PACKET_FANOUT_CPU | flags;
    if (interface.fanout == by_queue) return PACKET_FANOUT_QM | flags;
    // Never PACKET_FANOUT_FLAG_DEFRAG: all groups share one table, and take each other's fragments.
    return (copies ? PACKET_FANOUT_CBPF : PACKET_FANOUT_HASH) | flags;
}

}  // namespace

bool attach_filter(int socket, std::span<const BpfInstruction> program) {
    return set_program(socket, SOL_SOCKET, SO_ATTACH_FILTER, program);
}

void Offloads::move_by(std::size_t distance) {
    for (std::uint16_t* offset : {&header_size, &checksum_start})
        if (*offset != 0) *offset = static_cast<std::uint16_t>(*offset + distance);
}

std::optional<JoinedFrame> Offloads::parts_of(Bytes frame, LinkType link) const {
    if (segmentation == 0) return std::nullopt;
    return JoinedFrame::of(frame, link,
                           {joins_udp() ? ip_protocol::udp : ip_protocol::tcp, segment_size,
                            (flags & needs_checksum) != 0 ? checksum_start : std::size_t{0}});
}

PacketTap::PacketTap(Interface& read) : Tap{read} {
    const LinkState state = link_state(interface.name);
    if (state.index == 0) throw LinkMissing{interface.name};
    index_ = static_cast<int>(state.index);
    socket_ = Descriptor{socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0)};
    if (!socket_ && errno == EPERM) refuse_without_rights(interface.name);
    if (!socket_) fail("open a socket for");
    if (!state.is_up) throw LinkMissing{interface.name};

    ifreq request{};
    interface.name.copy(request.ifr_name, sizeof request.ifr_name - 1);
    if (ioctl(socket_.get(), SIOCGIFHWADDR, &request) != 0) fail("find the link type of");
    const std::optional<LinkType> link = link_type_of(request.ifr_hwaddr.sa_family);
    link_ = link.value_or(LinkType::raw);
    is_loopback_ = request.ifr_hwaddr.sa_family == ARPHRD_LOOPBACK;
    is_cooked_ = !link;
    if (is_cooked_) {
        socket_ = Descriptor{socket(AF_PACKET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
        if (!socket_) fail("open a socket for");
    }
    if (interface.program.empty()) interface.program = compile_filter();
    set_filter(interface.program);  // to learn early if the kernel refuses it
    set_filter(take_nothing);
}

std::vector<BpfInstruction> PacketTap::compile_filter() const {
    if (interface.filter.empty()) return {take_all.begin(), take_all.end()};
    if (link_ != LinkType::ethernet)
        return uncut(PacketFilter::compile_for_socket(interface.filter, link_));
    std::array<char, PCAP_ERRBUF_SIZE> message{};
    const std::unique_ptr<pcap_t, decltype(&pcap_close)> capture{
        pcap_open_live(interface.name.c_str(), 0, 0, 1, message.data()), pcap_close};
    if (!capture) throw Error{"cannot compile the BPF filter: {}", message.data()};
    return uncut(PacketFilter::compile_for_socket(interface.filter, capture.get()));
}

void PacketTap::bind_to_interface() {
    sockaddr_ll address{
        .sll_family = AF_PACKET, .sll_protocol = htons(ETH_P_ALL), .sll_ifindex = index_};
    if (bind(socket_.get(), as_socket_address(address), sizeof address) != 0) fail("bind to");
    // The kernel undoes this when the socket is closed.
    const packet_mreq promiscuous{.mr_ifindex = index_, .mr_type = PACKET_MR_PROMISC};
    if (interface.promiscuous &&
        !set_option(socket_.get(), SOL_PACKET, PACKET_ADD_MEMBERSHIP, promiscuous))
        fail("enter promiscuous mode on");
}

// The kernel picks a free number, since two sensors that chose the same would share the packets.
std::uint16_t PacketTap::join(std::optional<std::uint16_t> group) {
    const unsigned fanout = fanout_of(interface);
    unsigned value =
        (fanout | (group ? 0U : PACKET_FANOUT_FLAG_UNIQUEID)) << 16U | group.value_or(0);
    socklen_t size = sizeof value;
    if (!set_option(socket_.get(), SOL_PACKET, PACKET_FANOUT, value) ||
        getsockopt(socket_.get(), SOL_PACKET, PACKET_FANOUT, &value, &size) != 0 ||
        ((fanout & 0xffU) == PACKET_FANOUT_CBPF &&
         !set_program(socket_.get(), SOL_PACKET, PACKET_FANOUT_DATA, hash_of_address_pair)))
        fail("set up fanout on");
    return static_cast<std::uint16_t>(value);
}

void PacketTap::set_filter(std::span<const BpfInstruction> program) {
    if (!attach_filter(socket_.get(), program)) fail("set the BPF filter of");
}

void PacketTap::start() { set_filter(interface.program); }

void PacketTap::seal() { set_filter(take_nothing); }

// The kernel takes the socket off a link that goes down, and puts it back by itself.
bool PacketTap::attend() {
    int pending_error = 0;
    socklen_t size = sizeof pending_error;
    getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &pending_error, &size);

    sockaddr_ll address{};
    size = sizeof address;
    return getsockname(socket_.get(), as_socket_address(address), &size) != 0 ||
           address.sll_ifindex == index_;
}

// Reading the kernel's counters resets them.
Tap::Counts PacketTap::counts() {
    tpacket_stats_v3 fresh{};
    socklen_t size = sizeof fresh;
    if (getsockopt(socket_.get(), SOL_PACKET, PACKET_STATISTICS, &fresh, &size) == 0) {
        counts_.packets += fresh.tp_packets;
        counts_.drops += fresh.tp_drops;
    } else {
        ++counts_.failed_readings;
    }
    return counts_;
}

std::optional<std::array<char, 4>> PacketTap::stripped_tag(std::uint32_t status, std::uint32_t type,
                                                           std::uint32_t control) {
    if ((status & TP_STATUS_VLAN_VALID) == 0) return std::nullopt;
    if ((status & TP_STATUS_VLAN_TPID_VALID) == 0) type = ETH_P_8021Q;
    return std::bit_cast<std::array<char, 4>>(htonl(type << 16U | control));
}

Checksums PacketTap::checksums_by(std::uint32_t status) const {
    return interface.believed((status & TP_STATUS_CSUMNOTREADY) != 0 ? Checksums::unready
                                                                     : Checksums::final);
}

void PacketTap::fail(std::string_view action) const {
    if (errno == ENODEV) throw LinkMissing{interface.name};
    throw Error{"cannot {} {}: {}", action, interface.name, last_error()};
}

std::vector<std::unique_ptr<Tap>> open_packet_taps(Interface& interface, std::size_t count,
                                                   bool lends, Messages& /*messages*/) {
    interface.buffer_size = interface.buffer_size_among(count);
    interface.program.clear();  // it may have come back with another link type
    std::vector<std::unique_ptr<Tap>> taps;
    for (std::optional<std::uint16_t> group; taps.size() < count;) {
        std::unique_ptr<PacketTap> tap = interface.copy == InterfaceSettings::Copy::none
                                             ? open_ring_tap(interface, lends)
                                             : open_bridge_tap(interface);
        if (count > 1) group = tap->join(group);
        taps.push_back(std::move(tap));
    }
    return taps;
}

}  // namespace hornbill

#else

std::vector<std::unique_ptr<hornbill::Tap>> hornbill::open_packet_taps(Interface& /*interface*/,
                                                                       std::size_t /*count*/,
                                                                       bool /*lends*/,
                                                                       Messages& /*log*/) {
    throw Error{"this build has no AF_PACKET; use -i or --pcap"};
}

#endif
