// For tests: traffic from only what is unusual about it. Handshakes, sequence numbers,
// acknowledgements, checksums and the clock are supplied.
//
//     TcpConversation{}.client("nee").client("dle").swap_last_two().close()
#pragma once

#include <functional>

#include "base/direction.h"
#include "base/time.h"
#include "testing/packet_builder.h"

namespace hornbill {

// Packets are a millisecond apart, unless told to wait.
class Traffic {
public:
    struct Frame {
        std::string bytes;
        Microseconds delay;  // since the one before
    };

    Traffic& send(const std::string& datagram, const build::Ethernet& link = {});
    Traffic& udp(const std::string& payload, const build::Ip& ip = {}, std::uint16_t port = 40000);
    // The answer to such a datagram.
    Traffic& udp_reply(const std::string& payload);
    // A negative time turns the clock back.
    Traffic& wait(std::int64_t seconds);
    Traffic& then(const Traffic& later);

    std::vector<Frame> frames;

private:
    Seconds pause_{};
};

// Packets 1 to 3 are the handshake. Each segment acknowledges all that the other end has sent.
class TcpConversation {
public:
    using Edit = std::function<void(build::Tcp&)>;

    explicit TcpConversation(build::Ip ip = {}, const build::Tcp& syn = {},
                             std::uint32_t servers_sequence = 500'000);

    // Without a payload, a bare acknowledgement.
    TcpConversation& client(const std::string& payload = "");
    TcpConversation& server(const std::string& payload = "");
    TcpConversation& send(Direction direction, const std::string& payload,
                          std::uint8_t flags = tcp_flag::ack);
    // Three packets: a FIN from each end, and the last acknowledgement.
    TcpConversation& close(Direction first = Direction::to_server);
    TcpConversation& reset(Direction direction = Direction::to_server);
    TcpConversation& wait(std::int64_t seconds);
    // The client's next segment starts this many bytes earlier.
    TcpConversation& rewind(std::uint32_t bytes);

    // These change what has been sent so far.
    TcpConversation& edit_last(const Edit& edit);
    TcpConversation& corrupt_last();
    TcpConversation& lose_last();
    TcpConversation& swap_last_two();
    TcpConversation& without_first(std::size_t packets);
    TcpConversation& only(Direction direction);
    // As captured on the client, whose network card has yet to finish the checksums.
    TcpConversation& offloaded();

    operator Traffic() const;  // NOLINT(google-explicit-constructor)

private:
    enum class Sum : std::uint8_t { right, corrupt, offloaded };
    struct Segment {
        Direction direction;
        build::Tcp tcp;
        Seconds pause;
        Sum sum = Sum::right;
    };

    build::Ip ip_;
    PerDirection<std::uint16_t> ports_;  // of the sender
    PerDirection<std::uint32_t> next_;
    Seconds pause_{};
    std::vector<Segment> segments_;
};

}  // namespace hornbill
