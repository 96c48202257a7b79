#include "app/mqtt/protocol.h"

#include <algorithm>

#include "app/common/fields.h"
#include "app/mqtt/eve.h"
#include "app/mqtt/exchange.h"
#include "app/mqtt/parser.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill::mqtt {
namespace {

using Instance = std::optional<Bytes>;

Instance unless_empty(Bytes bytes) { return bytes.empty() ? Instance{} : bytes; }

template <Bytes Connect::* field>
Instance read_connect(const Transaction& transaction, const BufferRequest& /*request*/) {
    const Message* message = as_exchange(transaction).opened_by(Type::connect);
    return message != nullptr ? unless_empty(message->connect.*field) : Instance{};
}

template <Bytes Message::* field>
Instance read_publish(const Transaction& transaction, const BufferRequest& /*request*/) {
    const Message* message = as_exchange(transaction).opened_by(Type::publish);
    return message != nullptr ? unless_empty(message->*field) : Instance{};
}

template <Type type>
Instance read_topic(const Transaction& transaction, const BufferRequest& request) {
    if (as_exchange(transaction).opened_by(type) == nullptr) return std::nullopt;
    return read_field<&Exchange::topics>(transaction, request);
}

template <typename Holds>
TransactionTest for_any_message(const Holds& holds) {
    return [holds](const Transaction& transaction, Direction, Witness seen) {
        return std::ranges::any_of(as_exchange(transaction).messages,
                                   [&](const Message& each) { return holds(each, seen); });
    };
}

// A list such as `dup,!retain`, or a comparison of the number.
Comparison parse_flags(std::string_view argument, std::span<const NamedValue> names) {
    if (const auto start =
            std::ranges::find_if(argument, [](char c) { return is_letter(c) || is_digit(c); });
        start == argument.end() || is_digit(*start))
        return {argument, UINT8_MAX};
    std::uint64_t tested = 0;
    std::uint64_t wanted = 0;
    for (std::string_view word : split(argument, ',')) {
        const bool negated = consume(word, "!");
        const auto flag = std::ranges::find(names, word, &NamedValue::name);
        if (flag == names.end()) throw Error{"'{}' is not one of its flags", word};
        if ((tested & flag->value) != 0) throw Error{"the flag '{}' is repeated", word};
        tested |= flag->value;
        if (!negated) wanted |= flag->value;
    }
    return {fmt::format("&{}={}", tested, wanted), UINT8_MAX};
}

TransactionTest compile_flags(std::string_view argument) {
    static constexpr auto names = std::to_array<NamedValue>(
        {{"dup", FixedHeader::duplicate_flag}, {"retain", FixedHeader::retain_flag}});
    return for_any_message(
        [test = parse_flags(argument, names)](const Message& message, Witness seen) {
            return test.holds(seen(
                message.header.flags & (FixedHeader::duplicate_flag | FixedHeader::retain_flag),
                names));
        });
}

TransactionTest compile_connect_flags(std::string_view argument) {
    static constexpr auto names = std::to_array<NamedValue>({
        {"username", Connect::user_name_flag},
        {"password", Connect::password_flag},
        {"will", Connect::will_flag},
        {"will_retain", Connect::will_retain_flag},
        {"clean_session", Connect::clean_session_flag},
    });
    return [test = parse_flags(argument, names)](const Transaction& transaction, Direction,
                                                 Witness seen) {
        const Message* message = as_exchange(transaction).opened_by(Type::connect);
        return message != nullptr && test.holds(seen(message->connect.flags));
    };
}

TransactionTest compile_type(std::string_view argument) {
    return for_any_message(
        [test = Comparison{argument, UINT8_MAX, type_names}](const Message& message, Witness seen) {
            return test.holds(seen(static_cast<std::uint64_t>(message.header.type), type_names));
        });
}

TransactionTest compile_qos(std::string_view argument) {
    return for_any_message(
        [qos = parse_number(argument, highest_qos)](const Message& message, Witness seen) {
            return seen(message.header.qos()) == qos;
        });
}

TransactionTest compile_reason_code(std::string_view argument) {
    return for_any_message(
        [test = Comparison{argument, UINT8_MAX}](const Message& message, Witness seen) {
            return (message.reason_code && test.holds(seen(*message.reason_code))) ||
                   std::ranges::any_of(message.reason_codes,
                                       [&](char code) { return test.holds(seen(octet(code))); });
        });
}

TransactionTest compile_session_present(std::string_view argument) {
    static constexpr auto names =
        std::to_array<NamedValue>({{"no", 0}, {"false", 0}, {"yes", 1}, {"true", 1}});
    return for_any_message(
        [test = Comparison{argument, 1, names}](const Message& message, Witness seen) {
            return message.header.type == Type::connack &&
                   test.holds(seen(message.session_present ? 1U : 0U, names));
        });
}

// Rules do not wait for the acknowledgements.
constexpr Readiness from_either{0, 0};
constexpr Readiness from_client = in_request(0);
constexpr auto several = StickyBuffer::Shape::multiple;

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"mqtt.connect.protocol_string", "The protocol name in a CONNECT", from_client,
     read_connect<&Connect::protocol_name>},
    {"mqtt.connect.clientid", "The client identifier in a CONNECT", from_client,
     read_connect<&Connect::client_id>},
    {"mqtt.connect.username", "The user name in a CONNECT", from_client,
     read_connect<&Connect::user_name>},
    {"mqtt.connect.password", "The password in a CONNECT", from_client,
     read_connect<&Connect::password>},
    {"mqtt.connect.willtopic", "The topic of the will in a CONNECT", from_client,
     read_connect<&Connect::will_topic>},
    {"mqtt.connect.willmessage", "The message of the will in a CONNECT", from_client,
     read_connect<&Connect::will_message>},
    {"mqtt.publish.topic", "The topic of a PUBLISH", from_either, read_publish<&Message::topic>},
    {"mqtt.publish.message", "The payload of a PUBLISH", from_either,
     read_publish<&Message::payload>},
    {"mqtt.subscribe.topic", "Each topic of a SUBSCRIBE", from_client, read_topic<Type::subscribe>,
     several},
    {"mqtt.unsubscribe.topic", "Each topic of an UNSUBSCRIBE", from_client,
     read_topic<Type::unsubscribe>, several},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"mqtt.type", "The type of any message in the exchange, such as CONNACK", from_either,
     compile_type},
    {"mqtt.flags", "The flags of any message in the exchange: dup, retain", from_client,
     compile_flags},
    {"mqtt.qos", "The quality of service of any message in the exchange", from_client, compile_qos},
    {"mqtt.reason_code", "Any reason code or return code in the exchange", from_either,
     compile_reason_code, "mqtt.connack.return_code"},
    {"mqtt.protocol_version", "The version that the CONNECT named: 3, 4 or 5", from_client,
     compare_field<&Exchange::protocol_version, UINT8_MAX>},
    {"mqtt.connect.flags",
     "The flags of a CONNECT: username, password, will, will_retain, clean_session", from_client,
     compile_connect_flags},
    {"mqtt.connack.session_present", "Whether a CONNACK resumes a session: yes or no", from_either,
     compile_session_present},
});

}  // namespace

constinit const Protocol protocol{
    .name = "mqtt",
    .over_tcp = true,
    .ports = "1883",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .keywords = keywords,
    .limits = limit_rows,
    .settings = setting_rows,
    .record_settings = record_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::mqtt
