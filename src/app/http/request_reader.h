#pragma once

#include "app/http/broken_line.h"
#include "app/http/message_reader.h"

namespace hornbill::http {

class RequestReader final : public MessageReader {
public:
    explicit RequestReader(Session& session) : MessageReader{session, Direction::to_server} {}

private:
    Exchange* begin_message(Conversation& conversation) override;
    Outcome read_start_line(Pass& pass) override;
    Outcome end_header(Pass& pass) override;
    Outcome read_aftermath(Pass& pass) override;
    void end_message(Pass& pass) override;
    Outcome give_up(Pass& pass) override;
    Exchange* exchange_for_gap(Conversation& conversation) override;

    void read_request_line(Exchange& exchange, Bytes line) const;
    Outcome frame_body(Pass& pass);
    Outcome await_tunnel(Pass& pass);

    // Suricata reports these faults of the header only when the request is complete.
    NamedSet<event_names> late_events_;
    BrokenLine line_;
    bool began_with_junk_ = false;  // the connection did, with neither a method nor a version
};

}  // namespace hornbill::http
