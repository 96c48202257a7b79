#include "app/krb5/protocol.h"

#include <algorithm>

#include "app/common/fields.h"
#include "app/common/plain_recorder.h"
#include "app/krb5/eve.h"
#include "app/krb5/message.h"
#include "app/krb5/parser.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill::krb5 {
namespace {

const Fields& fields_of(const Transaction& transaction) {
    return static_cast<const Message&>(transaction).fields;
}

template <auto member>
std::optional<Bytes> read_component(const Transaction& transaction, const BufferRequest& request) {
    const std::optional<PrincipalName>& name = fields_of(transaction).*member;
    return name ? name->component(request.index) : std::nullopt;
}

std::int64_t parse_encryption(std::string_view text) {
    for (const NamedValue& known : encryption_names)
        if (equals_nocase(known.name, text)) return static_cast<std::int64_t>(known.value);
    if (const auto number = parse_integer<std::int32_t>(text)) return *number;
    throw Error{"'{}' is not the name or number of an encryption type", text};
}

std::optional<std::int64_t> ticket_encryption_of(const Transaction& transaction, Witness seen) {
    const auto type = fields_of(transaction).ticket_encryption;
    if (type) seen.tell("{}", *type);
    return type;
}

// `weak`, `!weak`, or a list with commas or spaces.
TransactionTest compile_ticket_encryption(std::string_view argument) {
    if (argument == "weak" || argument == "!weak")
        return
            [weak = argument == "weak"](const Transaction& transaction, Direction, Witness seen) {
                const auto type = ticket_encryption_of(transaction, seen);
                return type && is_weak(*type) == weak;
            };
    std::vector<std::int64_t> types;
    for (const std::string_view item : split(argument, ','))
        for (const std::string_view word : split(item, ' '))
            if (!word.empty()) types.push_back(parse_encryption(word));
    if (types.empty()) throw Error{"expected 'weak', '!weak' or a list of encryption types"};
    return [types](const Transaction& transaction, Direction, Witness seen) {
        return std::ranges::count(types, ticket_encryption_of(transaction, seen)) > 0;
    };
}

constexpr auto several = StickyBuffer::Shape::multiple;

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"krb5.cname",
     "Each component of the client's name in a reply or error",
     in_response(message_complete),
     read_component<&Fields::client>,
     several,
     {"krb5_cname"}},
    {"krb5.sname",
     "Each component of the service's name in a reply or error",
     in_response(message_complete),
     read_component<&Fields::service>,
     several,
     {"krb5_sname"}},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"krb5_msg_type", "The message type", in_any_message, compare_field<&Message::type, UINT8_MAX>},
    {"krb5_err_code", "The code of an error", in_any_message,
     compare_field<&Message::error, INT32_MAX>},
    {"krb5.ticket_encryption", "The ticket's encryption: weak, !weak, or a list of types",
     in_response(message_complete), compile_ticket_encryption},
});

}  // namespace

constinit const Protocol protocol{
    .name = "krb5",
    .over_tcp = true,
    .over_udp = true,
    .ports = "88",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .buffers = buffers,
    .keywords = keywords,
    .limits = limit_rows,
    .configure = configure,
    .make_recorder = make_plain_recorder<describe>,
    .make_describer = make_plain_describer<describe>,
};

}  // namespace hornbill::krb5
