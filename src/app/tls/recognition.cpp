#include "app/tls/recognition.h"

#include <algorithm>

#include "app/tls/record.h"

namespace hornbill::tls {
namespace {

// Compares what is there of `bytes` with a range for each byte.
Recognition match_ranges(Bytes bytes, Bytes lowest, Bytes highest) {
    for (std::size_t i = 0; i < std::min(bytes.size(), lowest.size()); ++i)
        if (octet(bytes[i]) < octet(lowest[i]) || octet(bytes[i]) > octet(highest[i]))
            return Recognition::no;
    return bytes.size() < lowest.size() ? Recognition::undecided : Recognition::yes;
}

}  // namespace

Recognition recognise(const Sample& sample) {
    using namespace std::string_view_literals;
    const bool from_client = sample.direction == Direction::to_server;
    if (sample.bytes.empty()) return Recognition::undecided;
    const std::uint8_t type = octet(sample.bytes.front());

    // An SSL 2.0 hello. Away from the detection ports it must also ask for that version.
    if ((type & ssl2_short_header) != 0) {
        if (!from_client) return Recognition::no;
        const std::size_t size = sample.likely ? 1 : 3;
        const Bytes hello = first("\x01\x00\x02"sv, size);
        return match_ranges(after(sample.bytes, 2), hello, hello);
    }

    // A server may also start with an alert or with data, and a client with a bare hello. On other
    // ports those bytes are as likely to be Modbus.
    const bool clients_start = Content{type} == Content::handshake || (type == 1 && sample.likely);
    const bool servers_start =
        Content{type} >= Content::alert && Content{type} <= Content::application_data;
    if (!clients_start && !servers_start) return Recognition::no;
    const Recognition version = match_ranges(after(sample.bytes, 1), "\x03\x00"sv, "\x03\x03"sv);
    if (version != Recognition::yes) return version;
    return (from_client ? clients_start : servers_start) ? version : Recognition::reversed;
}

}  // namespace hornbill::tls
