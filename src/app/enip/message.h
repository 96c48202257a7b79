// The encapsulation protocol (the CIP Networks Library, volume 2, chapter 2).
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "app/enip/cip.h"
#include "base/byte_buffer.h"
#include "protocol/comparison.h"

namespace hornbill::enip {

enum class Command : std::uint16_t {
    nop = 0,
    list_services = 4,
    list_identity = 0x63,
    list_interfaces,
    register_session,
    unregister_session,
    send_rr_data = 0x6f,
    send_unit_data,
};

inline constexpr auto command_names = std::to_array<NamedValue>({
    {"nop", 0},
    {"list_services", 4},
    {"list_identity", 0x63},
    {"list_interfaces", 0x64},
    {"register_session", 0x65},
    {"unregister_session", 0x66},
    {"send_r_r_data", 0x6f},  // as Suricata logs it
    {"send_rr_data", 0x6f},
    {"send_unit_data", 0x70},
    {"indicate_status", 0x72},
    {"cancel", 0x73},
});

inline constexpr auto status_names = std::to_array<NamedValue>({
    {"success", 0},
    {"invalid_cmd", 1},
    {"no_resources", 2},
    {"incorrect_data", 3},
    {"invalid_session", 0x64},
    {"invalid_length", 0x65},
    {"unsupported_prot_rev", 0x69},
    {"encap_header_error", 0x6a},
});

struct Header {
    static constexpr std::size_t size = 24;

    static Header read(Bytes wire);

    Command command;
    std::uint16_t length;
    std::uint32_t session, status;
    std::uint64_t context;
    std::uint32_t options;
};

struct Registration {
    std::uint16_t protocol_version, options;
};

struct Identity {
    std::uint16_t protocol_version;
    Bytes socket_address;
    std::uint16_t vendor, device_type, product_code;
    std::uint16_t revision;  // the major one is its high byte
    std::uint16_t status;
    std::uint32_t serial;
    Bytes product_name;
    std::uint8_t state;
};

struct Service {
    std::uint16_t protocol_version, capabilities;
    Bytes name;
};

// Of a malformed message it keeps what could be read.
struct Message {
    struct Item {
        Bytes whole;
        std::optional<Bytes> cip{};
    };

    Message(Memory& memory, Bytes bytes);

    bool answers(const Message& request) const;

    ByteBuffer wire;  // all views are of this
    Header header;
    std::optional<Registration> registration;
    std::optional<Identity> identity;
    std::optional<Service> service;
    std::optional<std::uint16_t> sequence;  // of connected data
    PoolVector<Item> items;
    PoolVector<CipMessage> cip;
    bool is_malformed = false;

private:
    void read_items(Cursor& in);
    bool read_item(std::uint16_t type, Cursor in);
};

}  // namespace hornbill::enip
