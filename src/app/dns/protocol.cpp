#include "app/dns/protocol.h"

#include <algorithm>

#include "app/dns/buffers.h"
#include "app/dns/codes.h"
#include "app/dns/eve.h"
#include "app/dns/parser.h"

namespace hornbill::dns {
namespace {

// Too many other things could pass for DNS to look for it on every port.
Recognition recognise(const Sample& sample) {
    if (!sample.likely) return Recognition::no;
    if (sample.transport == Transport::tcp && sample.bytes.size() < 2 + Header::size)
        return Recognition::undecided;
    const std::optional<Direction> direction = sense_direction(sample.bytes, sample.transport);
    if (!direction) return Recognition::no;
    return direction == sample.direction ? Recognition::yes : Recognition::reversed;
}

ParserFactory configure(const Setting& /*section*/, const Demand& demand) {
    return make_parser_factory({.lists_host_names = demand.uses("dns.response.rrname")});
}

TransactionTest compile_opcode(std::string_view argument) {
    return [test = Comparison{argument, UINT8_MAX}](const Transaction& transaction, Direction,
                                                    Witness seen) {
        return test.holds(seen(as_message(transaction).message.header().opcode()));
    };
}

TransactionTest compile_rcode(std::string_view argument) {
    return [test = Comparison{argument, UINT16_MAX, rcode_names}](const Transaction& transaction,
                                                                  Direction, Witness seen) {
        return test.holds(seen(as_message(transaction).message.header().rcode(), rcode_names));
    };
}

TransactionTest compile_rrtype(std::string_view argument) {
    return [test = Comparison{argument, UINT16_MAX, type_names}](const Transaction& transaction,
                                                                 Direction, Witness seen) {
        const MessageTransaction& own = as_message(transaction);
        return std::ranges::any_of(
            own.message[own.is_response ? Section::answers : Section::questions],
            [&](const Record& record) {
                return test.holds(seen(static_cast<unsigned>(record.type), type_names));
            });
    };
}

constexpr auto several = StickyBuffer::Shape::multiple;

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"dns.query",
     "Each name that a request asks about",
     in_request(message_complete),
     read_owner<Section::questions>,
     several,
     {"dns_query"}},
    {"dns.queries.rrname",
     "Each name in the question section",
     in_any_message,
     read_owner<Section::questions>,
     several,
     {"dns.query.name"}},
    {"dns.answers.rrname",
     "Each owner name in the answer section",
     in_any_message,
     read_owner<Section::answers>,
     several,
     {"dns.answer.name"}},
    {"dns.answers.ip", "Each answer's address, in 4 or 16 bytes; empty unless it is A or AAAA",
     in_response(message_complete), read_answer_address, several},
    {"dns.authorities.rrname", "Each owner name in the authority section", in_any_message,
     read_owner<Section::authorities>, several},
    {"dns.additionals.rrname", "Each owner name in the additional section", in_any_message,
     read_owner<Section::additionals>, several},
    {"dns.response.rrname", "Each owner name in a response, and each host name in its data",
     in_response(message_complete), read_host_name, several},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"dns.opcode", "The operation code", in_any_message, compile_opcode},
    {"dns.rcode", "The response code, as a number or a name", in_any_message, compile_rcode},
    {"dns.rrtype", "The type of any question in a request, or of any answer in a response",
     in_any_message, compile_rrtype},
});

constexpr auto script_libraries = std::to_array<ScriptLibrary>({
    {
        "dns",
#include "app/dns/library.lua.inc"
    },
});

}  // namespace

constinit const Protocol protocol{
    .name = "dns",
    .over_tcp = true,
    .over_udp = true,
    .ports = "53",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .keywords = keywords,
    .scripts = {.libraries = script_libraries, .describe_details = describe_records},
    .limits = limit_rows,
    .record_settings = record_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::dns
