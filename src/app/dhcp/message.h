#pragma once

#include <cstdint>
#include <optional>

#include "app/common/message.h"
#include "base/address.h"

namespace hornbill::dhcp {

inline constexpr auto event_names =
    std::to_array<std::string_view>({"truncated_options", "malformed_options"});
using Event = Named<event_names>;

// One datagram (RFC 2131, section 2). Of an option that is repeated, the first counts.
class Message final : public LoneMessage {
public:
    // With the magic cookie.
    static constexpr std::size_t header_size = 240;

    Message(Memory& memory, Direction direction, Bytes datagram);

    std::uint8_t operation = 0;
    std::uint32_t exchange_id = 0;
    Address client_address, assigned_address, next_server, relay;
    Bytes hardware_address;

    std::optional<std::uint8_t> type;
    std::optional<std::uint32_t> lease_time, renewal_time, rebinding_time;
    std::optional<Address> subnet_mask, requested_address;
    std::optional<Bytes> routers, dns_servers;  // four bytes for each
    std::optional<Bytes> host_name, vendor_class, client_id, requested_options;

private:
    void read_options(Cursor in);
    // False if the value does not have the size that the option calls for.
    bool read_option(std::uint8_t code, Bytes value);

    ByteBuffer datagram_;
};

}  // namespace hornbill::dhcp
