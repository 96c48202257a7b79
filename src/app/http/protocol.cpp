#include "app/http/protocol.h"

#include "app/common/openings.h"
#include "app/http/keywords.h"
#include "app/http/log_line.h"
#include "app/http/record.h"
#include "app/http/request_reader.h"
#include "app/http/response_reader.h"
#include "app/http/setting_rows.h"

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
    HttpParser(Memory& memory, const Settings& settings, std::uint16_t server_port)
        : session_{settings, {memory, settings.ranges}, server_port} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        const Parsed parsed = reader(direction).parse(conversation, bytes);
        session_.ranges.hand_over(conversation);
        return parsed;
    }
    bool skip_gap(Conversation& conversation, Direction direction, std::uint64_t size) override {
        reader(direction).skip_gap(conversation, size);
        session_.ranges.hand_over(conversation);
        return true;
    }
    void finish(Conversation& conversation, Direction direction, Bytes unused) override {
        reader(direction).finish(conversation, unused);
        session_.ranges.hand_over(conversation);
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

// Other protocols have the same verbs: OPTIONS is also SIP's, GET Redis's and CONNECT that of NATS.
// Those that have HTTP's syntax count, since rules for HTTP rely on that.
Recognition follows_known_method(Bytes method, Bytes rest) {
    constexpr std::size_t longest_foreign_line = 1024;
    if ((rest.starts_with('/') && is_upper(method.front())) || starts_with_nocase(rest, "http"))
        return Recognition::yes;
    const Halves line = cut(first(rest, longest_foreign_line), '\n');
    if (!line.found)
        return rest.size() < longest_foreign_line ? Recognition::undecided : Recognition::yes;
    const bool names_version = std::ranges::any_of(
        std::array{"http/", "rtsp/", "icap/"},
        [&](Bytes protocol) { return contains_loosely(line.before, protocol); });
    return names_version ? Recognition::yes : Recognition::no;
}

// Extensions bring their own methods, in capitals by convention (RFC 9110, section 9.1).
bool is_request_line(Bytes bytes) {
    const auto is_of_method = [](char c) { return is_upper(c) || c == '-' || c == '_'; };
    if (take_while(bytes, is_of_method).empty() || !bytes.starts_with(' ')) return false;
    const Halves line = cut(bytes, '\n');
    const Bytes text = trim(line.before);
    return line.found && (text.ends_with(" HTTP/1.1") || text.ends_with(" HTTP/1.0"));
}

Recognition opens_request(Bytes bytes) {
    bool undecided = false;
    for (const std::string_view method : known_methods) {
        if (bytes.size() <= method.size()) {
            undecided = undecided || starts_with_nocase(method, bytes);
        } else if (is_blank(bytes[method.size()]) && starts_with_nocase(bytes, method)) {
            return follows_known_method(bytes, after(bytes, method.size() + 1));
        }
    }
    if (undecided) return Recognition::undecided;
    return is_request_line(bytes) ? Recognition::yes : Recognition::no;
}

Recognition recognise(const Sample& sample) {
    const Recognition request = opens_request(sample.bytes);
    const Recognition response = opens_with(sample.bytes, {"HTTP/1.1", "HTTP/1.0", "HTTP/0.9"});
    if (request != Recognition::yes && response != Recognition::yes)
        return std::max(request, response);
    return by_role(sample, request, response);
}

ParserFactory configure(const Setting& section, const Demand& demand) {
    return [servers = ServerTable{section, demand}](Memory& memory,
                                                    const Connection& connection) -> Owned<Parser> {
        return make_owned<HttpParser>(memory, memory, servers.settings_for(connection.server),
                                      connection.server_port);
    };
}

std::optional<Bytes> request_header(const Transaction& transaction, std::string_view name) {
    return Exchange::of(transaction).request.head.value(name);
}

constexpr auto script_libraries = std::to_array<ScriptLibrary>({
    {
        "http",
#include "app/http/library.lua.inc"
    },
});

}  // namespace

constexpr Protocol protocol{
    .name = "http",
    .rule_alias = "http1",
    .over_tcp = true,
    .usual_port = 80,
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .keywords = keywords,
    .files_ready = {stage::body, stage::body},
    .scripts = {.libraries = script_libraries},
    .limits = limit_rows,
    .settings = setting_rows,
    .record_settings = record_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
    .request_header = request_header,
    .make_line_writer = make_line_writer,
    .take_body = take_body,
};

}  // namespace hornbill::http
