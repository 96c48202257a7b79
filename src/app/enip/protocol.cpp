#include "app/enip/protocol.h"

#include <algorithm>
#include <functional>

#include "app/common/plain_recorder.h"
#include "app/enip/eve.h"
#include "app/enip/exchange.h"
#include "app/enip/parser.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill::enip {
namespace {

using enum LogicalSegment::Kind;

const Message* message_of(const Transaction& transaction, Direction direction) {
    const std::optional<Message>& message = as_exchange(transaction).messages[direction];
    return message ? &*message : nullptr;
}

// The identity or the service that a response lists, or null. The answer to a broadcast starts a
// flow of its own, and so passes for a request.
template <auto item>
const auto* listed_item(const Transaction& transaction) {
    const Message* response = message_of(transaction, Direction::to_client);
    if (response == nullptr) response = message_of(transaction, Direction::to_server);
    return response != nullptr && response->*item ? &*(response->*item) : nullptr;
}

template <auto item, auto field>
std::optional<Bytes> read_name(const Transaction& transaction, const BufferRequest& /*request*/) {
    const auto* found = listed_item<item>(transaction);
    return found != nullptr ? std::optional{found->*field} : std::nullopt;
}

template <auto item, auto field, std::uint64_t highest>
TransactionTest compare_listed(std::string_view argument) {
    return [test = Comparison{argument, highest}](const Transaction& transaction, Direction,
                                                  Witness seen) {
        const auto* found = listed_item<item>(transaction);
        return found != nullptr && test.holds(seen(found->*field));
    };
}

template <auto field, std::uint64_t highest = UINT16_MAX>
constexpr auto compare_identity = compare_listed<&Message::identity, field, highest>;

template <auto field, std::uint64_t highest, const auto& names>
TransactionTest compare_header(std::string_view argument) {
    return [test = Comparison{argument, highest, names}](const Transaction& transaction,
                                                         Direction direction, Witness seen) {
        const Message* message = message_of(transaction, direction);
        return message != nullptr &&
               test.holds(seen(static_cast<std::uint64_t>(message->header.*field), names));
    };
}

TransactionTest compile_version(std::string_view argument) {
    return [test = Comparison{argument, UINT16_MAX}](const Transaction& transaction,
                                                     Direction direction, Witness seen) {
        const auto holds = [&](const auto& part) {
            return part && test.holds(seen(part->protocol_version));
        };
        const Message* message = message_of(transaction, direction);
        return message != nullptr && (holds(message->registration) || holds(message->identity) ||
                                      holds(message->service));
    };
}

// Without a sender, it is that of the packet.
template <typename Holds>
TransactionTest for_any_cip(std::optional<Direction> sender, const Holds& holds) {
    return [sender, holds](const Transaction& transaction, Direction direction, Witness seen) {
        const Message* message = message_of(transaction, sender.value_or(direction));
        return message != nullptr && std::ranges::any_of(message->cip, [&](const CipMessage& each) {
                   return holds(each, seen);
               });
    };
}

template <LogicalSegment::Kind kind>
TransactionTest compile_path(std::string_view argument) {
    return for_any_cip(Direction::to_server, [test = Comparison{argument, UINT32_MAX}](
                                                 const CipMessage& message, Witness seen) {
        const auto holds = [&](std::uint32_t id) { return test.holds(seen(id)); };
        return kind == attribute ? message.any_attribute(holds) : message.any_in_path(kind, holds);
    });
}

TransactionTest compile_cip_status(std::string_view argument) {
    return for_any_cip(Direction::to_client, [test = Comparison{argument, UINT8_MAX}](
                                                 const CipMessage& message, Witness seen) {
        return message.is_response && test.holds(seen(message.status));
    });
}

TransactionTest compile_extended_status(std::string_view argument) {
    return for_any_cip(Direction::to_client, [test = Comparison{argument, UINT16_MAX}](
                                                 const CipMessage& message, Witness seen) {
        return !message.extended_status.empty() &&
               test.holds(seen(Cursor{message.extended_status}.le16()));
    });
}

TransactionTest compile_service(std::string_view argument) {
    const std::vector<std::string_view> parts = split(argument, ',');
    if (parts.empty() || parts.size() > 3)
        throw Error{"'{}' should read SERVICE[,CLASS[,ATTRIBUTE]]", argument};
    const std::uint64_t service = parse_number(parts[0], 0x7f);
    std::optional<std::uint64_t> wanted_class, wanted_attribute;
    if (parts.size() > 1) wanted_class = parse_number(parts[1], UINT32_MAX);
    if (parts.size() > 2) {
        // As in Suricata, a negated attribute stands for any.
        std::string_view text = parts[2];
        const bool negated = consume(text, "!");
        const std::uint64_t number = parse_number(text, UINT32_MAX);
        if (!negated) wanted_attribute = number;
    }
    return for_any_cip(std::nullopt, [=](const CipMessage& message, Witness seen) {
        seen.tell("service {}", message.service);
        return message.service == service &&
               (!wanted_class || message.any_in_path(class_id,
                                                     [&](std::uint32_t id) {
                                                         seen.tell("class {}", id);
                                                         return id == wanted_class;
                                                     })) &&
               (!wanted_attribute || message.any_attribute([&](std::uint32_t id) {
                   seen.tell("attribute {}", id);
                   return id == wanted_attribute;
               }));
    });
}

// As in Suricata, what only one side sends can be tested on the packets of both.
constexpr Readiness from_either{0, 0};

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"enip.product_name", "The product's name in a listed identity", from_either,
     read_name<&Message::identity, &Identity::product_name>},
    {"enip.service_name", "The name of a listed service, with its padding", from_either,
     read_name<&Message::service, &Service::name>},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"enip_command", "The command, such as 99 or list_identity", from_either,
     compare_header<&Header::command, UINT16_MAX, command_names>},
    {"enip.status", "The status in the header, such as 1 or invalid_cmd", from_either,
     compare_header<&Header::status, UINT32_MAX, status_names>},
    {"enip.protocol_version", "The version in a registration, or in a listed identity or service",
     from_either, compile_version},
    {"enip.capabilities", "The capability flags of a listed service", from_either,
     compare_listed<&Message::service, &Service::capabilities, UINT16_MAX>},
    {"enip.vendor_id", "The vendor in a listed identity", from_either,
     compare_identity<&Identity::vendor>},
    {"enip.device_type", "The type of device in a listed identity", from_either,
     compare_identity<&Identity::device_type>},
    {"enip.product_code", "The product code in a listed identity", from_either,
     compare_identity<&Identity::product_code>},
    {"enip.revision", "The revision in a listed identity: 256 times the major, plus the minor",
     from_either, compare_identity<&Identity::revision>},
    {"enip.identity_status", "The status in a listed identity", from_either,
     compare_identity<&Identity::status>},
    {"enip.serial", "The serial number in a listed identity", from_either,
     compare_identity<&Identity::serial, UINT32_MAX>},
    {"enip.state", "The state in a listed identity", from_either,
     compare_identity<&Identity::state, UINT8_MAX>},
    {"cip_service",
     "The service of any CIP message, and optionally its class and attribute: 16,246,6",
     from_either, compile_service},
    {"enip.cip_class", "A class in the path of any CIP request", from_either,
     compile_path<class_id>},
    {"enip.cip_instance", "An instance in the path of any CIP request", from_either,
     compile_path<instance>},
    {"enip.cip_attribute", "An attribute in the path or list of any CIP request", from_either,
     compile_path<attribute>},
    {"enip.cip_status", "The general status of any CIP response", from_either, compile_cip_status},
    {"enip.cip_extendedstatus", "The first word of the extended status of any CIP response",
     from_either, compile_extended_status},
});

}  // namespace

constinit const Protocol protocol{
    .name = "enip",
    .over_tcp = true,
    .over_udp = true,
    .ports = "44818",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .keywords = keywords,
    .limits = limit_rows,
    .settings = setting_rows,
    .configure = configure,
    .make_recorder = make_plain_recorder<describe, RecordSource::client>,
    .make_describer = make_plain_describer<describe>,
};

}  // namespace hornbill::enip
