#include "app/mqtt/properties.h"

#include <algorithm>
#include <array>

namespace hornbill::mqtt {
namespace {

enum class Form : std::uint8_t { byte, two_bytes, four_bytes, variable, string, string_pair };

struct Definition {
    std::uint8_t identifier;
    Form form;
    Bytes name;
};

constexpr auto definitions = std::to_array<Definition>({
    {1, Form::byte, "payload_format_indicator"},
    {2, Form::four_bytes, "message_expiry_interval"},
    {3, Form::string, "content_type"},
    {8, Form::string, "response_topic"},
    {9, Form::string, "correlation_data"},
    {11, Form::variable, "subscription_identifier"},
    {17, Form::four_bytes, "session_expiry_interval"},
    {18, Form::string, "assigned_client_identifier"},
    {19, Form::two_bytes, "server_keep_alive"},
    {21, Form::string, "authentication_method"},
    {22, Form::string, "authentication_data"},
    {23, Form::byte, "request_problem_information"},
    {24, Form::four_bytes, "will_delay_interval"},
    {25, Form::byte, "request_response_information"},
    {26, Form::string, "response_information"},
    {28, Form::string, "server_reference"},
    {31, Form::string, "reason_string"},
    {33, Form::two_bytes, "receive_maximum"},
    {34, Form::two_bytes, "topic_alias_maximum"},
    {35, Form::two_bytes, "topic_alias"},
    {36, Form::byte, "maximum_qos"},
    {37, Form::byte, "retain_available"},
    {38, Form::string_pair, ""},  // a user's property brings its own name
    {39, Form::four_bytes, "maximum_packet_size"},
    {40, Form::byte, "wildcard_subscription_available"},
    {41, Form::byte, "subscription_identifier_available"},
    {42, Form::byte, "shared_subscription_available"},
});

}  // namespace

std::optional<std::uint32_t> read_variable_integer(Cursor& in) {
    std::uint32_t value = 0;
    for (unsigned shift = 0; shift < 28; shift += 7) {
        const std::uint32_t byte = in.u8();
        value |= (byte & 0x7fU) << shift;
        if (byte < 0x80) return value;
    }
    return std::nullopt;
}

std::optional<Property> Property::read(Cursor& in) {
    const std::optional<std::uint32_t> identifier = read_variable_integer(in);
    if (!identifier || in.overrun()) return std::nullopt;
    const auto* definition = std::ranges::find(definitions, *identifier, &Definition::identifier);
    if (definition == definitions.end()) return Property{};

    Property property{.name = definition->name};
    switch (definition->form) {
        case Form::byte: property.number = in.u8(); break;
        case Form::two_bytes: property.number = in.be16(); break;
        case Form::four_bytes: property.number = in.be32(); break;
        case Form::variable:
            property.number = read_variable_integer(in);
            if (!property.number) return std::nullopt;
            break;
        case Form::string_pair:
            property.is_users = true;
            property.name = read_string(in);
            [[fallthrough]];
        case Form::string: property.text = read_string(in); break;
    }
    return in.overrun() ? std::nullopt : std::optional{property};
}

std::optional<Bytes> read_property_list(Cursor& in) {
    const std::optional<std::uint32_t> size = read_variable_integer(in);
    const Bytes list = in.take(size.value_or(0));
    if (!size || in.overrun()) return std::nullopt;
    for (Cursor each{list}; !each.empty();)
        if (!Property::read(each)) return std::nullopt;
    return list;
}

}  // namespace hornbill::mqtt
