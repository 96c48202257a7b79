#include "app/http/protocol.h"

#include "app/http/keywords.h"
#include "app/http/record.h"
#include "app/http/request_reader.h"
#include "app/http/response_reader.h"

namespace hornbill::http {

namespace {

constexpr auto request_stages =
    std::to_array<std::string_view>({"request_started", "request_line", "request_headers",
                                     "request_body", "request_trailer", "request_complete"});
constexpr auto response_stages =
    std::to_array<std::string_view>({"response_started", "response_line", "response_headers",
                                     "response_body", "response_trailer", "response_complete"});

class HttpParser final : public Parser {
public:
    HttpParser(const Settings& settings, RangeJoiner&& ranges, std::uint16_t server_port)
        : session_{settings, std::move(ranges), server_port} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        return reader(direction).parse(conversation, bytes);
    }
    bool skip_gap(Conversation& conversation, Direction direction, std::uint64_t size) override {
        reader(direction).skip_gap(conversation, size);
        return true;
    }
    void finish(Conversation& conversation, Direction direction, Bytes unused) override {
        reader(direction).finish(conversation, unused);
    }

private:
    MessageReader& reader(Direction direction) {
        if (direction == Direction::to_server) return requests_;
        return responses_;
    }

    Session session_;
    RequestReader requests_{session_};
    ResponseReader responses_{session_};
};

Recognition recognise(const Sample& sample) {
    const auto sent_by = [&](Direction direction) {
        return sample.direction == direction ? Recognition::yes : Recognition::reversed;
    };
    const Bytes bytes = sample.bytes;
    bool undecided = false;
    for (const std::string_view version : {"HTTP/1.1", "HTTP/1.0", "HTTP/0.9"}) {
        if (starts_with_nocase(bytes, version)) return sent_by(Direction::to_client);
        undecided = undecided || starts_with_nocase(version, bytes);
    }
    for (const std::string_view method : known_methods) {
        if (bytes.size() <= method.size()) {
            undecided = undecided || starts_with_nocase(method, bytes);
        } else if (is_blank(bytes[method.size()]) && starts_with_nocase(bytes, method)) {
            return sent_by(Direction::to_server);
        }
    }
    return undecided ? Recognition::undecided : Recognition::no;
}

ParserFactory configure(const Setting& section, const Demand& demand) {
    return [servers = ServerTable{section, demand}, range_limit = RangeJoiner::read_limit(section)](
               Memory& memory, const Connection& connection) -> Owned<Parser> {
        return make_owned<HttpParser>(memory, servers.settings_for(connection.server),
                                      RangeJoiner{memory, range_limit}, connection.server_port);
    };
}

std::optional<Bytes> request_header(const Transaction& transaction, std::string_view name) {
    return Exchange::of(transaction).request.head.value(name);
}

}  // namespace

constexpr Protocol protocol{
    .name = "http",
    .rule_alias = "http1",
    .over_tcp = true,
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .keywords = keywords,
    .files_ready = {stage::body, stage::body},
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
    .request_header = request_header,
};

}  // namespace hornbill::http
