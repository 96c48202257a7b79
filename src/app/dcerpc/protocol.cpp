#include "app/dcerpc/protocol.h"

#include "app/dcerpc/eve.h"
#include "app/dcerpc/keywords.h"
#include "app/dcerpc/parser.h"
#include "app/dcerpc/transaction.h"

namespace hornbill::dcerpc {
namespace {

using namespace std::string_view_literals;

Recognition sent_as(Type type, const Sample& sample) {
    return direction_of(type) == sample.direction ? Recognition::yes : Recognition::reversed;
}

Recognition recognise_datagram(const Sample& sample) {
    if (!sample.bytes.starts_with("\4\0"sv) && !sample.likely) return Recognition::no;
    const std::optional<Datagram> datagram = read_datagram(sample.bytes);
    if (!datagram || !datagram->is_plausible_start) return Recognition::no;
    return sent_as(datagram->type, sample);
}

Recognition recognise(const Sample& sample) {
    if (sample.transport == Transport::udp) return recognise_datagram(sample);
    constexpr Bytes version = "\5\0"sv;
    if (!version.starts_with(first(sample.bytes, version.size()))) return Recognition::no;
    const std::optional<Pdu> pdu = read_pdu(sample.bytes);
    // A SOCKS 5 server's first answer is just those two bytes, so it is not waited for.
    if (!pdu)
        return sample.direction == Direction::to_server || sample.likely ? Recognition::undecided
                                                                         : Recognition::no;
    return pdu->is_plausible() ? sent_as(pdu->type, sample) : Recognition::no;
}

const Call* call_of(const Transaction& transaction) { return &as_call(transaction).call; }

constexpr std::array buffers{stub_buffer<call_of>};
constexpr std::array keywords{interface_keyword<call_of>, opnum_keyword<call_of>};

}  // namespace

constinit const Protocol protocol{
    .name = "dcerpc",
    .over_tcp = true,
    .over_udp = true,
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .frames = frame_names,
    .buffers = buffers,
    .keywords = keywords,
    .limits = limit_rows,
    .settings = setting_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::dcerpc
