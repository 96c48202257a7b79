// MQTT's control packets. The sections cited are those of version 5.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/byte_buffer.h"
#include "base/cursor.h"
#include "protocol/comparison.h"

namespace hornbill::mqtt {

enum class Type : std::uint8_t {
    unassigned,
    connect,
    connack,
    publish,
    puback,
    pubrec,
    pubrel,
    pubcomp,
    subscribe,
    suback,
    unsubscribe,
    unsuback,
    pingreq,
    pingresp,
    disconnect,
    auth,
};

inline constexpr auto type_names = std::to_array<NamedValue>({{"unassigned", 0},
                                                              {"connect", 1},
                                                              {"connack", 2},
                                                              {"publish", 3},
                                                              {"puback", 4},
                                                              {"pubrec", 5},
                                                              {"pubrel", 6},
                                                              {"pubcomp", 7},
                                                              {"subscribe", 8},
                                                              {"suback", 9},
                                                              {"unsubscribe", 10},
                                                              {"unsuback", 11},
                                                              {"pingreq", 12},
                                                              {"pingresp", 13},
                                                              {"disconnect", 14},
                                                              {"auth", 15}});

inline constexpr unsigned highest_qos = 2;

// Section 2.1.1
struct FixedHeader {
    static constexpr unsigned retain_flag = 0x01, duplicate_flag = 0x08;

    // No value if the length is malformed. The caller checks for an overrun.
    static std::optional<FixedHeader> read(Cursor& in);

    unsigned qos() const { return flags >> 1U & 3U; }

    Type type;
    unsigned flags;
    std::uint32_t body_size;
};

// Section 3.1
struct Connect {
    static constexpr unsigned clean_session_flag = 0x02, will_flag = 0x04, will_retain_flag = 0x20,
                              password_flag = 0x40, user_name_flag = 0x80;

    bool has(unsigned flag) const { return (flags & flag) != 0; }

    Bytes protocol_name;
    std::uint8_t version = 0;
    std::uint8_t flags = 0;
    Bytes client_id;
    Bytes will_properties, will_topic, will_message;
    Bytes user_name, password;
};

// An entry in the list of a SUBSCRIBE or an UNSUBSCRIBE.
struct TopicFilter {
    // No value at the end of the list.
    static std::optional<TopicFilter> read(Cursor& in, Type type);

    Bytes topic;
    std::uint8_t options;  // in a SUBSCRIBE
};

// What its type does not have stays empty.
class Message {
public:
    Message(Memory& memory, FixedHeader fixed_header) : header{fixed_header}, body_{memory} {}

    // False if the body is malformed. A CONNECT goes by the version that it names itself.
    bool read_body(Bytes body, std::uint8_t version);
    Memory& memory() const { return body_.memory(); }

    FixedHeader header;
    std::optional<std::uint64_t> skipped_size;  // of a message that is too long to be read
    std::optional<std::uint16_t> id;
    std::optional<std::uint8_t> reason_code;
    bool session_present = false;
    Bytes properties;
    Connect connect;
    Bytes topic, payload;
    Bytes topic_filters;
    Bytes reason_codes;  // one for each filter that was asked for

private:
    bool read_connect(Cursor& in);
    bool read_outcome(Cursor& in);

    ByteBuffer body_;
};

}  // namespace hornbill::mqtt
