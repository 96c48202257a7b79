#pragma once

#include "app/http/message_reader.h"

namespace hornbill::http {

class ResponseReader final : public MessageReader {
public:
    explicit ResponseReader(Session& session) : MessageReader{session, Direction::to_client} {}

private:
    Exchange* begin_message(Conversation& conversation) override;
    Outcome read_start_line(Pass& pass) override;
    Outcome end_header(Pass& pass) override;
    Outcome read_aftermath(Pass& pass) override;
    void end_message(Pass& pass) override;
    Exchange* exchange_for_gap(Conversation& conversation) override;

    void read_status_line(Exchange& exchange, Bytes line) const;
    void read_stray_line(Pass& pass, Bytes line);
    void open_tunnel(Pass& pass);
    bool upgrade(Pass& pass);
    void skip_interim_response(Exchange& exchange);
    Outcome frame_body(Pass& pass);

    std::uint64_t next_exchange_ = 0;  // responses come in the order of their requests
    bool continued_ = false;           // this exchange has had a 100 Continue
    bool follows_gap_ = false;
};

}  // namespace hornbill::http
