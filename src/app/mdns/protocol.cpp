#include "app/mdns/protocol.h"

#include "app/dns/buffers.h"
#include "app/dns/parser.h"
#include "app/mdns/eve.h"

namespace hornbill::mdns {
namespace {

using dns::Messages, dns::read_owner, dns::Section;

// Whoever speaks first counts as the client, even if it sends a response.
Recognition recognise(const Sample& sample) {
    if (!sample.likely || !dns::sense_direction(sample.bytes, sample.transport))
        return Recognition::no;
    return sample.direction == Direction::to_server ? Recognition::yes : Recognition::reversed;
}

ParserFactory configure(const Setting& /*section*/, const Demand& demand) {
    return dns::make_parser_factory(
        {.multicast = true, .lists_host_names = demand.uses("mdns.response.rrname")});
}

constexpr auto several = StickyBuffer::Shape::multiple;

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"mdns.queries.rrname", "Each name that a request asks about", in_any_message,
     read_owner<Section::questions, Messages::requests>, several},
    {"mdns.answers.rrname", "Each owner name in the answer section", in_any_message,
     read_owner<Section::answers>, several},
    {"mdns.authorities.rrname", "Each owner name in a response's authority section", in_any_message,
     read_owner<Section::authorities, Messages::responses>, several},
    {"mdns.additionals.rrname", "Each owner name in a response's additional section",
     in_any_message, read_owner<Section::additionals, Messages::responses>, several},
    {"mdns.response.rrname", "Each owner name in a response, and each host name in its data",
     in_any_message, dns::read_host_name, several},
});

}  // namespace

constinit const Protocol protocol{
    .name = "mdns",
    .over_udp = true,
    .ports = "5353",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = dns::event_names,
    .frames = dns::frame_names,
    .buffers = buffers,
    .limits = dns::limit_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::mdns
