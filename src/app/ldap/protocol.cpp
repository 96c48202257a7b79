#include "app/ldap/protocol.h"

#include <algorithm>

#include "app/common/fields.h"
#include "app/common/secrets.h"
#include "app/ldap/eve.h"
#include "app/ldap/exchange.h"
#include "app/ldap/parser.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill::ldap {
namespace {

using Number = std::optional<std::uint32_t>;

Number operation_of(const Message& message) { return static_cast<unsigned>(message.operation); }
Number result_of(const Message& message) {
    return message.result ? Number{message.result->code} : std::nullopt;
}
Bytes name_of(const Message& message) { return message.name.value_or(""); }
Bytes diagnosis_of(const Message& message) { return message.result.value_or(Result{}).diagnosis; }

std::optional<Bytes> read_request_name(const Transaction& transaction,
                                       const BufferRequest& /*request*/) {
    const std::optional<Message>& request = as_exchange(transaction).request;
    return request ? request->name : std::nullopt;
}

template <Bytes (*text_of)(const Message&)>
std::optional<Bytes> read_response(const Transaction& transaction, const BufferRequest& request) {
    const PoolVector<Message>& responses = as_exchange(transaction).responses;
    if (request.index >= responses.size()) return std::nullopt;
    return text_of(responses[request.index]);
}

TransactionTest compile_request_operation(std::string_view argument) {
    return [test = Comparison{argument, UINT8_MAX, operation_names}](const Transaction& transaction,
                                                                     Direction, Witness seen) {
        const std::optional<Message>& request = as_exchange(transaction).request;
        return request && test.holds(seen(*operation_of(*request), operation_names));
    };
}

TransactionTest compile_count(std::string_view argument) {
    return [test = Comparison{argument, UINT32_MAX}](const Transaction& transaction, Direction,
                                                     Witness seen) {
        return test.holds(seen(as_exchange(transaction).responses.size()));
    };
}

// A comparison, then after a comma `any`, `all`, or an index, which counts from the end if it is
// negative. `all` passes over the responses that have no such number.
template <Number (*number_of)(const Message&), std::uint64_t highest, const auto& names>
TransactionTest compile_responses(std::string_view argument) {
    const Halves parts = cut(argument, ',');
    const std::string_view which = parts.found ? trim(parts.after) : "any";
    const bool all = which == "all";
    const auto passes = [test = Comparison{parts.before, highest, names}, all](
                            const Message& response, Witness seen) {
        const Number number = number_of(response);
        return number ? test.holds(seen(*number, names)) : all;
    };
    if (all || which == "any")
        return [passes, all](const Transaction& transaction, Direction, Witness seen) {
            const PoolVector<Message>& responses = as_exchange(transaction).responses;
            const auto holds = [&](const Message& each) { return passes(each, seen); };
            return all ? std::ranges::all_of(responses, holds)
                       : std::ranges::any_of(responses, holds);
        };
    const auto index = parse_integer<std::int32_t>(which);
    if (!index) throw Error{"'{}' is not 'any', 'all' or the index of a response", which};
    return [passes, index = *index](const Transaction& transaction, Direction, Witness seen) {
        const PoolVector<Message>& responses = as_exchange(transaction).responses;
        const auto at = static_cast<std::size_t>(index < 0 ? std::ssize(responses) + index : index);
        return at < responses.size() && passes(responses[at], seen);
    };
}

constexpr auto several = StickyBuffer::Shape::multiple;
constexpr Progress at_once = 0;

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"ldap.request.dn", "The distinguished name in a request", in_request(at_once),
     read_request_name},
    {"ldap.request.attribute_type",
     "Each attribute that a request asks for, adds, changes or compares", in_request(at_once),
     read_field<&Exchange::request_types>, several},
    {"ldap.responses.dn", "The distinguished name in each response", in_response(at_once),
     read_response<name_of>, several},
    {"ldap.responses.message", "The diagnostic message in each response", in_response(at_once),
     read_response<diagnosis_of>, several},
    {"ldap.responses.attribute_type", "Each attribute of the entries that a search has found",
     in_response(at_once), read_field<&Exchange::response_types>, several},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"ldap.request.operation", "The request's operation, as a number or a name",
     in_request(at_once), compile_request_operation},
    {"ldap.responses.operation", "The operation of any response, of all, or of the one at an index",
     in_response(at_once), compile_responses<operation_of, UINT8_MAX, operation_names>},
    {"ldap.responses.result_code", "The result of any response, of all, or of the one at an index",
     in_response(at_once), compile_responses<result_of, UINT32_MAX, result_names>},
    {"ldap.responses.count", "The number of responses so far", in_response(at_once), compile_count},
});

}  // namespace

constinit const Protocol protocol{
    .name = "ldap",
    .over_tcp = true,
    .over_udp = true,
    .ports = "[389,3268]",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .keywords = keywords,
    .limits = limit_rows,
    .settings = setting_rows,
    .record_settings = password_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::ldap
