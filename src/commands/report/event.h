// What any record of EVE may tell, whichever engine and release wrote it. Every member may be
// absent.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "commands/report/json_view.h"

namespace hornbill::report {

class Event {
public:
    Event(Bytes text, std::uint64_t number)
        : line{number}, size{text.size()}, json{text}, type{json.word("event_type")} {}

    // In milliseconds. For a flow record, that of the flow's last packet.
    std::optional<std::int64_t> time() const;
    std::optional<std::uint64_t> flow() const { return json.number("flow_id"); }
    std::optional<std::uint64_t> transaction() const;
    Bytes source() const;
    Bytes destination() const;
    Bytes client() const { return is_from_server() ? destination() : source(); }
    Bytes server() const { return is_from_server() ? source() : destination(); }
    // That of the application if it is known, and otherwise that of the transport.
    Bytes protocol() const;
    bool is_decrypted() const { return json.raw("decrypted") == "true"; }
    std::string capture() const;

    // The host name that the client asked for, in lower case.
    std::string name() const;
    std::string url() const;
    // Whether this record is the asking, and not an answer or a record that quotes it.
    bool is_request() const;

    std::uint64_t line;  // counted through all logs
    std::size_t size;
    JsonView json;
    Bytes type;  // empty if the line is not EVE

private:
    bool is_from_server() const;
};

}  // namespace hornbill::report
