#include "app/http/response_reader.h"

#include <algorithm>
#include <utility>

#include "app/http/files.h"
#include "app/http/upgrade_note.h"

namespace hornbill::http {

namespace {

// Bytes that no header announces may be the end of a body whose start is lost.
void doubt_file(Exchange& exchange) {
    if (File* const file = current_file(exchange, Direction::to_client)) file->fall_short();
}

// Other tools know a response without a request by this URI.
constexpr Bytes uri_not_seen = "/libhtp::request_uri_not_seen";

void stand_in_for_request(Exchange& exchange) {
    Request& request = exchange.request;
    request.raw_uri = request.path = request.head.locate(request.head.begin(uri_not_seen, 0));
    exchange.request_body.close();
    exchange.advance(Direction::to_server, stage::complete);
    exchange.raise("UNABLE_TO_MATCH_RESPONSE_TO_REQUEST");
}

bool announces_body(const Head& head) {
    return head.value("Transfer-Encoding") || head.value("Content-Length");
}

// Another response follows it (RFC 9110, 15.2).
constexpr bool is_interim_status(std::uint16_t status) {
    return status / 100 == 1 && status != 101;
}

bool is_interim(const Response& response) {
    if (!is_interim_status(response.status_number) || response.head.value("Transfer-Encoding"))
        return false;
    const Bytes length = response.head.value("Content-Length").value_or("");
    return parse_content_length(length).value.value_or(0) == 0;
}

// RFC 9110, 10.1.1
bool refuses_expected_body(const Exchange& exchange) {
    return exchange.response.status_number / 100 == 4 && exchange.request.body_size == 0 &&
           exchange.request.head.value("Expect") == "100-continue";
}

// Empty if the request was not seen.
ByteBuffer upgrade_note(const Request& request, Memory& memory) {
    ByteBuffer note{memory};
    const Head& head = request.head;
    if (!head[request.method]) return note;
    add_to_upgrade_note(note, ":method", head.view(request.method));
    add_to_upgrade_note(note, ":path", head.view(request.raw_uri));
    for (const Head::Field& field : head.fields())
        add_to_upgrade_note(note, head.view(field.name), head.view(field.value));
    return note;
}

}  // namespace

Exchange* ResponseReader::begin_message(Conversation& conversation) {
    continued_ = false;
    Exchange* exchange = nullptr;
    while (exchange == nullptr && next_exchange_ < conversation.opened())
        exchange = conversation.find<Exchange>(next_exchange_++);
    if (exchange != nullptr) {
        if (exchange->progress.to_server == stage::line) exchange->raise("REQUEST_LINE_INCOMPLETE");
        return exchange;
    }
    exchange = open_exchange(conversation);
    if (exchange != nullptr) stand_in_for_request(*exchange);
    next_exchange_ = conversation.opened();
    return exchange;
}

Exchange* ResponseReader::exchange_for_gap(Conversation& conversation) {
    follows_gap_ = true;
    if (next_exchange_ == 0) return nullptr;
    auto* const unanswered = conversation.find<Exchange>(next_exchange_);
    return unanswered != nullptr ? unanswered : conversation.find<Exchange>(next_exchange_ - 1);
}

MessageReader::Outcome ResponseReader::read_start_line(Pass& pass) {
    // The answer to HTTP/0.9 is only a body, unless the server refuses it.
    constexpr Bytes version = "HTTP/1.";
    if (pass.exchange->request.is_simple && !pass.input.starts_with(version)) {
        if (version.starts_with(pass.input) && !pass.at_end) return Outcome::wait;
        expect_body(pass, Step::endless_body);
        return Outcome::go_on;
    }
    // If the answer to CONNECT was lost, this is what the tunnel holds.
    if (std::exchange(follows_gap_, false) && pass.exchange->request.kind == Method::connect &&
        !version.starts_with(first(pass.input, version.size()))) {
        open_tunnel(pass);
        return Outcome::go_on;
    }
    const std::optional<Bytes> line = peek_line(pass, true);
    if (!line) return await_line(pass);
    if (line->size() > session_.settings.longest_line) return refuse_long_line(pass);
    if (is_line_break(line->front())) {
        use(pass, line->size());
        if (pass.at_end) step_ = Step::aftermath;
    } else if (starts_like_status_line(*line)) {
        use(pass, line->size());
        read_status_line(*pass.exchange, keep_start_line(pass, *line));
        // Progress cannot go back, and another status line follows an interim one.
        if (!is_interim_status(pass.exchange->response.status_number))
            pass.exchange->advance(Direction::to_client, stage::headers);
        step_ = Step::header;
    } else {
        read_stray_line(pass, *line);
    }
    return Outcome::go_on;
}

void ResponseReader::read_status_line(Exchange& exchange, Bytes line) const {
    const StatusLine parts = split_status_line(line);
    Response& response = exchange.response;
    keep_version(exchange, parts.version);
    response.status = parts.status.empty() ? Extent{} : response.head.locate(parts.status);
    response.reason = parts.reason ? response.head.locate(*parts.reason) : Extent{};
    response.status_number = parse_status(parts.status);

    if (response.version_number == Version::Number::invalid) {
        exchange.raise("RESPONSE_LINE_INVALID_PROTOCOL");
        exchange.raise_for_rules("RESPONSE_INVALID_PROTOCOL");
    }
    if (response.status_number == 0) {
        exchange.raise("RESPONSE_LINE_INVALID_RESPONSE_STATUS");
        exchange.raise_for_rules("RESPONSE_INVALID_STATUS");
    }
}

// Browsers pass over a little junk before a status line, and show anything else as the body.
void ResponseReader::read_stray_line(Pass& pass, Bytes line) {
    Response& response = pass.exchange->response;
    response.line = response.version = response.status = response.reason = {};
    const Bytes rest = after(pass.input, line.size());
    if (rest.size() > 1 && (rest.front() == 'H' || without_line_end(line).size() <= 2)) {
        use(pass, line.size());
        return;
    }
    write_body(pass, line);
    doubt_file(*pass.exchange);
    if (rest.empty()) step_ = Step::aftermath;
}

MessageReader::Outcome ResponseReader::end_header(Pass& pass) {
    Exchange& exchange = *pass.exchange;
    const Response& response = exchange.response;
    if (is_interim(response)) {
        skip_interim_response(exchange);
        return Outcome::go_on;
    }
    exchange.advance(Direction::to_client, stage::headers);
    if (exchange.request.kind == Method::connect && response.status_number / 100 == 2) {
        open_tunnel(pass);
        return Outcome::go_on;
    }
    if (response.status_number == 101) {
        const bool claims_body = announces_body(response.head);
        if (claims_body) exchange.raise("SWITCHING_PROTO_WITH_CONTENT_LENGTH");
        if (upgrade(pass)) return Outcome::go_on;
        if (!claims_body) {
            session_.tunnelled = true;
            exchange.raise_for_rules("FAILED_PROTOCOL_CHANGE");
            return Outcome::go_on;
        }
    }
    if (refuses_expected_body(exchange)) session_.refused_body = exchange.id;
    return frame_body(pass);
}

void ResponseReader::skip_interim_response(Exchange& exchange) {
    if (exchange.response.status_number == 100 && std::exchange(continued_, true))
        exchange.raise("100_CONTINUE_ALREADY_SEEN");
    exchange.response.head.drop_fields();
    step_ = Step::start_line;
}

void ResponseReader::open_tunnel(Pass& pass) {
    skip_surplus_line_ends(pass);
    end_message(pass);
    pass.conversation.requests.switch_protocol = {{}, pass.exchange->request.port.value_or(0)};
}

// Returns whether the next protocol is one to hand over to.
bool ResponseReader::upgrade(Pass& pass) {
    const Request& request = pass.exchange->request;
    const Bytes named = pass.exchange->response.head.value("Upgrade").value_or(
        request.head.value("Upgrade").value_or(""));
    // The lowest layer comes first, and may have a version (RFC 9110, 7.8).
    const Bytes wanted = trim(first(named, named.find_first_of(",/")));
    const std::uint16_t port = request.port.value_or(0);
    std::optional<Requests::Switch>& next = pass.conversation.requests.switch_protocol;
    if (equals_nocase(wanted, "h2c")) {
        next = {"http2", port, upgrade_note(request, pass.conversation.memory())};
    } else if (equals_nocase(wanted, "websocket")) {
        next = {"websocket", port};
    } else if (equals_nocase(wanted, "TLS")) {  // RFC 2817
        next = {"tls", port};
    }
    return next.has_value();
}

// RFC 9112, 6.3, except that a status without a body gets one if its header says so.
MessageReader::Outcome ResponseReader::frame_body(Pass& pass) {
    Exchange& exchange = *pass.exchange;
    const Response& response = exchange.response;
    if (exchange.request.kind == Method::head) return Outcome::go_on;
    const std::uint16_t status = response.status_number;
    if (status / 100 == 1 || status == 204 || status == 304) {
        if (!announces_body(response.head)) return Outcome::go_on;
        exchange.raise("RESPONSE_BODY_UNEXPECTED");
    }

    const std::optional<Bytes> codings = response.head.value("Transfer-Encoding");
    if (codings && contains_loosely(*codings, "chunked")) {
        if (!equals_nocase(*codings, "chunked"))
            exchange.raise("RESPONSE_ABNORMAL_TRANSFER_ENCODING");
        if (response.version_number != Version::Number::v1_1)
            exchange.raise("RESPONSE_CHUNKED_OLD_PROTO");
        expect_body(pass, Step::chunk_size);
        return Outcome::go_on;
    }
    if (codings) exchange.raise_for_rules("INVALID_TRANSFER_ENCODING_VALUE_IN_RESPONSE");

    // Without a length that they can read, browsers take all that comes.
    if (const std::optional<Bytes> field = response.head.value("Content-Length")) {
        const std::optional<std::uint64_t> size = read_content_length(exchange, *field);
        expect_body(pass, size ? Step::counted_body : Step::endless_body, size.value_or(0));
        return Outcome::go_on;
    }
    const Bytes type = cut(response.head.value("Content-Type").value_or(""), ';').before;
    if (contains_loosely(type, "multipart/byteranges"))
        exchange.raise("RESPONSE_MULTIPART_BYTERANGES");
    expect_body(pass, Step::endless_body);
    return Outcome::go_on;
}

MessageReader::Outcome ResponseReader::read_aftermath(Pass& pass) {
    if (!pass.input.empty()) {
        const std::optional<Bytes> line = peek_line(pass);
        if (!line) return await_line(pass);
        if (!starts_like_status_line(*line)) {
            pass.exchange->raise("RESPONSE_BODY_UNEXPECTED");
            write_body(pass, *line);
            doubt_file(*pass.exchange);
            return Outcome::go_on;
        }
    }
    end_message(pass);
    return Outcome::go_on;
}

void ResponseReader::end_message(Pass& pass) { complete(pass); }

}  // namespace hornbill::http
