#include "app/ike/version2.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/common/names.h"
#include "app/ike/version2_names.h"

namespace hornbill::ike::version2 {
namespace {

// Sections 3.1 to 3.3
enum class Type : std::uint8_t {
    none = 0,
    security_association = 33,
    notify = 41,
    encrypted = 46,
    encrypted_fragment = 53
};
enum class Transform : std::uint8_t { encryption = 1, prf, integrity, group, sequence_numbers };
constexpr unsigned initiator_flag = 0x08;
constexpr std::uint8_t authentication_header = 2;
constexpr std::uint16_t null_cipher = 11;
constexpr std::uint16_t first_status_notification = 16384;  // those before it are errors

// By their numbers in version2_names.h.
constexpr auto weak_ciphers =
    std::to_array<std::uint16_t>({1, 2, 3, 4, 5, 6, 7, 8, 9, null_cipher});
constexpr auto authenticating_ciphers =
    std::to_array<std::uint16_t>({14, 15, 16, 18, 19, 20, 25, 26, 27, 28});
constexpr auto weak_prfs = std::to_array<std::uint16_t>({1, 2});
constexpr auto weak_integrity = std::to_array<std::uint16_t>({1, 2, 3, 4, 5, 6, 7});
constexpr auto weak_groups = std::to_array<std::uint16_t>({1, 2, 5, 22});

bool is_among(std::span<const std::uint16_t> ids, std::uint16_t id) {
    return std::ranges::count(ids, id) > 0;
}

void judge(Message& message, Transform type, std::uint16_t id) {
    const auto weak_if = [&](std::span<const std::uint16_t> weak, Event event) {
        if (is_among(weak, id)) message.raise(event);
    };
    if (id == 0 && (type == Transform::prf || type == Transform::group))
        message.raise(Event{"invalid_proposal"});
    switch (type) {
        case Transform::encryption: weak_if(weak_ciphers, "weak_crypto_enc"); break;
        case Transform::prf: weak_if(weak_prfs, "weak_crypto_prf"); break;
        case Transform::integrity: weak_if(weak_integrity, "weak_crypto_auth"); break;
        case Transform::group: weak_if(weak_groups, "weak_crypto_dh"); break;
        case Transform::sequence_numbers: break;
        default: message.raise(Event{"unknown_proposal"});
    }
}

void choose(Algorithms& algorithms, Transform type, std::uint16_t id) {
    switch (type) {
        case Transform::encryption: algorithms.encryption = id; break;
        case Transform::prf: algorithms.prf = id; break;
        case Transform::integrity: algorithms.integrity = id; break;
        case Transform::group: algorithms.group = id; break;
        case Transform::sequence_numbers: algorithms.sequence_numbers = id; break;
    }
}

// Section 3.3.1
bool read_proposal(Message& message, Algorithms& in_force, Cursor in) {
    in.skip(1);  // its number
    const std::uint8_t protocol = in.u8();
    const std::size_t spi_size = in.u8();
    in.skip(1 + spi_size);
    if (in.overrun()) return false;

    bool has_group = false;
    bool has_integrity = false;
    for (Bytes transforms = in.rest(); !transforms.empty();) {
        const std::optional<Payload> transform = Payload::take(transforms);
        Cursor fields{transform ? transform->body : ""};
        const Transform type{fields.u8()};
        fields.skip(1);
        const std::uint16_t id = fields.be16();
        if (fields.overrun()) return false;
        judge(message, type, id);
        has_group = has_group || type == Transform::group;
        has_integrity = has_integrity || (type == Transform::integrity && id != 0) ||
                        (type == Transform::encryption && is_among(authenticating_ciphers, id));
        if (message.only_direction == Direction::to_client) {
            choose(message.chosen, type, id);
            choose(in_force, type, id);
        }
    }
    if (!has_group) message.raise(Event{"weak_crypto_no_dh"});
    if (!has_integrity) message.raise(Event{"weak_crypto_no_auth"});
    if (protocol == authentication_header) message.raise(Event{"no_encryption"});
    return true;
}

bool read_payload(Message& message, Algorithms& in_force, Type type, Bytes body) {
    if (type == Type::notify) {
        Cursor in{after(body, 2)};  // its protocol, and the size of its SPI
        const std::uint16_t notification = in.be16();
        if (in.overrun()) return false;
        message.notifications.push_back(notification);
    }
    while (type == Type::security_association && !body.empty()) {
        const std::optional<Payload> proposal = Payload::take(body);
        if (!proposal || !read_proposal(message, in_force, Cursor{proposal->body})) return false;
    }
    return true;
}

// Suricata writes a number that has no name as `Kind(53 / 0x35)`.
void write_named(JsonWriter& json, std::span<const NamedValue> names, std::string_view kind,
                 unsigned number) {
    if (const std::string_view name = name_in(names, number); !name.empty()) {
        json.text(name);
        return;
    }
    std::array<char, 64> text{};
    json.text({text.data(),
               fmt::format_to_n(text.data(), text.size(), "{0}({1} / {1:#x})", kind, number).size});
}

void write_algorithms(JsonWriter& json, const Algorithms& algorithms) {
    json.key("alg_enc");
    write_named(json, cipher_names, "IkeTransformEncType",
                algorithms.encryption.value_or(null_cipher));
    json.key("alg_auth");
    write_named(json, integrity_names, "IkeTransformAuthType", algorithms.integrity.value_or(0));
    json.key("alg_prf");
    write_named(json, prf_names, "IkeTransformPRFType", algorithms.prf.value_or(0));
    json.key("alg_dh");
    write_named(json, group_names, "IkeTransformDHType", algorithms.group.value_or(0));
    json.key("alg_esn");
    write_named(json, sequence_number_names, "IkeTransformESNType",
                algorithms.sequence_numbers.value_or(0));
}

}  // namespace

void read(Message& message, Algorithms& in_force) {
    Bytes chain = message.payloads();
    message.payload_types.push_back(message.header.first_payload);
    for (Type type{message.header.first_payload}; type != Type::none;) {
        const std::optional<Payload> payload = Payload::take(chain);
        if (!payload || !read_payload(message, in_force, type, payload->body)) {
            message.raise(Event{"malformed_data"});
            break;
        }
        message.payload_types.push_back(payload->next_type);
        // An encrypted payload is the last, and names the first of those inside it (section 3.14).
        type = type == Type::encrypted || type == Type::encrypted_fragment
                   ? Type::none
                   : Type{payload->next_type};
    }
    message.in_force = in_force;
}

std::optional<std::uint32_t> chosen_attribute(const Message& message, std::string_view name) {
    if (name == "alg_enc") return message.chosen.encryption;
    if (name == "alg_auth") return message.chosen.integrity;
    if (name == "alg_prf") return message.chosen.prf;
    if (name == "alg_dh") return message.chosen.group;
    return std::nullopt;
}

void write(JsonWriter& json, const Message& message) {
    const bool from_initiator = (message.header.flags & initiator_flag) != 0;
    json.text("role", from_initiator ? "initiator" : "responder");
    if (!from_initiator) write_algorithms(json, message.in_force);
    json.open_array("payload");
    for (const std::uint8_t type : message.payload_types)
        write_named(json, payload_names, "IkePayloadType", type);
    json.close_array();

    json.open("ikev2");
    const auto errors = std::ranges::count_if(
        message.notifications, [](auto type) { return type < first_status_notification; });
    json.number("errors", static_cast<std::uint64_t>(errors));
    if (!message.notifications.empty()) {
        json.open_array("notify");
        for (const std::uint16_t type : message.notifications)
            write_named(json, notification_names, "NotifyType", type);
        json.close_array();
    }
    json.close();
}

}  // namespace hornbill::ike::version2
