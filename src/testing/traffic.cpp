#include "testing/traffic.h"

#include <utility>

namespace hornbill {

Traffic& Traffic::send(const std::string& datagram, const build::Ethernet& link) {
    frames.push_back(
        {build::ethernet(datagram, link), std::exchange(pause_, {}) + Microseconds{1000}});
    return *this;
}

Traffic& Traffic::udp(const std::string& payload, const build::Ip& ip, std::uint16_t port) {
    return send(build::udp(ip, {port, 7, payload}));
}

Traffic& Traffic::udp_reply(const std::string& payload) {
    return send(build::udp(build::Ip{}.reversed(), {7, 40000, payload}));
}

Traffic& Traffic::wait(std::int64_t seconds) {
    pause_ += Seconds{seconds};
    return *this;
}

Traffic& Traffic::then(const Traffic& later) {
    for (const auto& [bytes, delay] : later.frames)
        frames.push_back({bytes, std::exchange(pause_, {}) + delay});
    return *this;
}

TcpConversation::TcpConversation(build::Ip ip, const build::Tcp& syn,
                                 std::uint32_t servers_sequence)
    : ip_{std::move(ip)},
      ports_{syn.source_port, syn.destination_port},
      next_{syn.sequence, servers_sequence} {
    const auto with_options = [&](build::Tcp& tcp) { tcp.options = syn.options; };
    send(Direction::to_server, syn.payload, tcp_flag::syn).edit_last(with_options);
    send(Direction::to_client, "", tcp_flag::syn | tcp_flag::ack).edit_last(with_options);
    client();
}

TcpConversation& TcpConversation::client(const std::string& payload) {
    return send(Direction::to_server, payload);
}

TcpConversation& TcpConversation::server(const std::string& payload) {
    return send(Direction::to_client, payload);
}

TcpConversation& TcpConversation::send(Direction direction, const std::string& payload,
                                       std::uint8_t flags) {
    const build::Tcp tcp{
        .source_port = ports_[direction],
        .destination_port = ports_[opposite(direction)],
        .sequence = next_[direction],
        .acknowledgement = (flags & tcp_flag::ack) != 0 ? next_[opposite(direction)] : 0,
        .flags = flags,
        .payload = payload};
    segments_.push_back({direction, tcp, std::exchange(pause_, {})});
    next_[direction] += static_cast<std::uint32_t>(payload.size());
    if ((flags & (tcp_flag::syn | tcp_flag::fin)) != 0) ++next_[direction];
    return *this;
}

TcpConversation& TcpConversation::close(Direction first) {
    constexpr std::uint8_t flags = tcp_flag::fin | tcp_flag::ack;
    return send(first, "", flags).send(opposite(first), "", flags).send(first, "");
}

TcpConversation& TcpConversation::reset(Direction direction) {
    return send(direction, "", tcp_flag::rst | tcp_flag::ack);
}

TcpConversation& TcpConversation::wait(std::int64_t seconds) {
    pause_ += Seconds{seconds};
    return *this;
}

TcpConversation& TcpConversation::rewind(std::uint32_t bytes) {
    next_.to_server -= bytes;
    return *this;
}

TcpConversation& TcpConversation::edit_last(const Edit& edit) {
    edit(segments_.back().tcp);
    return *this;
}

TcpConversation& TcpConversation::corrupt_last() {
    segments_.back().sum = Sum::corrupt;
    return *this;
}

TcpConversation& TcpConversation::lose_last() {
    segments_.pop_back();
    return *this;
}

TcpConversation& TcpConversation::swap_last_two() {
    std::swap(segments_.back(), segments_.at(segments_.size() - 2));
    return *this;
}

TcpConversation& TcpConversation::without_first(std::size_t packets) {
    segments_.erase(segments_.begin(), segments_.begin() + static_cast<std::ptrdiff_t>(packets));
    return *this;
}

TcpConversation& TcpConversation::only(Direction direction) {
    std::erase_if(segments_, [&](const Segment& each) { return each.direction != direction; });
    return *this;
}

TcpConversation& TcpConversation::offloaded() {
    for (Segment& segment : segments_)
        if (segment.direction == Direction::to_server) segment.sum = Sum::offloaded;
    return *this;
}

TcpConversation::operator Traffic() const {
    const std::size_t header_size = ip_.is_v6() ? 40 : 20;
    const std::size_t checksum_at = header_size + 16;
    const std::string addresses =
        build::address_bytes(ip_.source) + build::address_bytes(ip_.destination);
    Traffic traffic;
    for (const auto& [direction, tcp, pause, sum] : segments_) {
        std::string bytes =
            build::tcp(direction == Direction::to_server ? ip_ : ip_.reversed(), tcp);
        if (sum == Sum::corrupt) ++bytes[checksum_at];
        if (sum == Sum::offloaded)
            bytes.replace(checksum_at, 2,
                          build::be16(internet_sum(addresses,
                                                   ip_protocol::tcp + bytes.size() - header_size)));
        traffic.wait(pause.count()).send(bytes);
    }
    return traffic;
}

}  // namespace hornbill
