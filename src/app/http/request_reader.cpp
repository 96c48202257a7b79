#include "app/http/request_reader.h"

#include <algorithm>
#include <utility>

#include "app/http/target.h"

namespace hornbill::http {

namespace {

constexpr std::size_t most_space_after_simple_request = 16;
constexpr std::size_t most_early_tunnel_bytes = 65536;

bool has_known_scheme(Bytes authorization) {
    return starts_with_nocase(authorization, "basic") ||
           starts_with_nocase(authorization, "digest") ||
           starts_with_nocase(authorization, "bearer");
}

bool starts_with_method(Bytes bytes) {
    return classify_method(first_word(bytes)) != Method::unknown;
}

void report_unknown_method(Exchange& exchange, const RequestLine& parts) {
    if (parts.uri.empty()) {
        exchange.raise("REQUEST_LINE_UNKNOWN_METHOD");
    } else if (parts.version.empty()) {
        exchange.raise("REQUEST_LINE_UNKNOWN_METHOD_NO_PROTOCOL");
    } else if (exchange.request.version_number == Version::Number::invalid) {
        exchange.raise("REQUEST_LINE_UNKNOWN_METHOD_INVALID_PROTOCOL");
    } else {
        return;
    }
    exchange.raise_for_rules("REQUEST_LINE_INVALID");
}

}  // namespace

Exchange* RequestReader::begin_message(Conversation& conversation) {
    line_ = BrokenLine{conversation.memory()};
    return open_exchange(conversation);
}

Exchange* RequestReader::exchange_for_gap(Conversation& conversation) {
    return conversation.find<Exchange>(conversation.opened() - 1);
}

MessageReader::Outcome RequestReader::read_start_line(Pass& pass) {
    const std::optional<Bytes> ending = peek_line(pass);
    const Bytes line = line_.join(position(), ending.value_or(pass.input), ending.has_value());
    if (line.size() > session_.settings.longest_line) {
        if (pass.exchange->id == 0) began_with_junk_ = !starts_with_method(line);
        return refuse_long_line(pass);
    }
    if (!ending) return Outcome::wait;
    use(pass, ending->size());
    // Freed on return, as `line` may point into it.
    const BrokenLine pieces = std::exchange(line_, BrokenLine{pass.conversation.memory()});
    if (line == "\r\n" || line == "\n" || line == "\r") return Outcome::go_on;  // RFC 9112, 2.2

    Exchange& exchange = *pass.exchange;
    read_request_line(exchange, without_line_end(keep_start_line(pass, line)));
    normalise_target(exchange);
    if (exchange.id == 0) {
        began_with_junk_ = exchange.request.kind == Method::unknown &&
                           exchange.request.version_number == Version::Number::invalid;
    }
    if (!exchange.request.head[exchange.request.version]) {
        if (pass.input.size() <= most_space_after_simple_request && trim(pass.input).empty()) {
            exchange.request.is_simple = true;
            step_ = Step::aftermath;
            return Outcome::go_on;
        }
        exchange.raise("REQUEST_LINE_MISSING_PROTOCOL");
    }
    exchange.advance(Direction::to_server, stage::headers);
    step_ = Step::header;
    return Outcome::go_on;
}

void RequestReader::read_request_line(Exchange& exchange, Bytes line) const {
    const bool apache = session_.settings.apache_request_line;
    if (apache) line = cut(line, '\0').before;
    const RequestLine parts = split_request_line(line);
    const Bytes method =
        apache ? first(line, parts.indent.size() + parts.method.size()) : parts.method;

    Request& request = exchange.request;
    request.method = request.head.locate(method);
    request.kind = classify_method(method);
    if (!parts.uri.empty()) request.raw_uri = request.head.locate(parts.uri);
    if (!parts.version.empty()) keep_version(exchange, parts.version);

    if (!parts.indent.empty()) exchange.raise("REQUEST_LINE_LEADING_WHITESPACE");
    if (parts.delimiter.find_first_not_of(' ') != Bytes::npos)
        exchange.raise("METHOD_DELIM_NON_COMPLIANT");
    if (parts.odd_space_in_uri) exchange.raise("URI_DELIM_NON_COMPLIANT");
    if (request.kind == Method::unknown) report_unknown_method(exchange, parts);
}

MessageReader::Outcome RequestReader::end_header(Pass& pass) {
    const Request& request = pass.exchange->request;
    late_events_ = resolve_host(*pass.exchange, session_.server_port);
    const std::optional<Bytes> authorization = request.head.value("Authorization");
    if (authorization && !has_known_scheme(*authorization))
        late_events_.raise("REQUEST_AUTH_UNRECOGNIZED");
    if (request.kind != Method::connect) return frame_body(pass);
    step_ = Step::await_tunnel;
    return Outcome::go_on;
}

// RFC 9112, 6.3
MessageReader::Outcome RequestReader::frame_body(Pass& pass) {
    Exchange& exchange = *pass.exchange;
    const Request& request = exchange.request;
    if (const std::optional<Bytes> codings = request.head.value("Transfer-Encoding")) {
        constexpr Event invalid = "INVALID_TRANSFER_ENCODING_VALUE_IN_REQUEST";
        if (!contains_loosely(*codings, "chunked")) {
            exchange.raise(invalid);
            return Outcome::fail;
        }
        if (request.version_number != Version::Number::v1_1) late_events_.raise(invalid);
        expect_body(pass, Step::chunk_size);
    } else if (const std::optional<Bytes> field = request.head.value("Content-Length")) {
        const std::optional<std::uint64_t> size = read_content_length(exchange, *field);
        if (!size) return Outcome::fail;
        expect_body(pass, Step::counted_body, *size);
    }
    return Outcome::go_on;
}

MessageReader::Outcome RequestReader::read_aftermath(Pass& pass) {
    if (step_ == Step::await_tunnel) return await_tunnel(pass);
    if (!pass.input.empty()) {
        const std::optional<Bytes> line = peek_line(pass);
        if (!line) return await_line(pass);
        const Bytes word = first_word(*line);
        if (classify_method(word) == Method::unknown) {
            if (!word.empty()) pass.exchange->raise("REQUEST_BODY_UNEXPECTED");
            write_body(pass, *line);
            return Outcome::go_on;
        }
    }
    end_message(pass);
    return Outcome::go_on;
}

// Only the response tells whether the bytes after a CONNECT request are HTTP.
MessageReader::Outcome RequestReader::await_tunnel(Pass& pass) {
    if (pass.exchange->progress.to_client <= stage::line) {
        skip_surplus_line_ends(pass);
        if (pass.input.size() > most_early_tunnel_bytes) {
            pass.exchange->hit(Limit{"early_tunnel_data"});
            use(pass, pass.input.size());
        }
        return Outcome::wait;
    }
    const std::uint16_t status = pass.exchange->response.status_number;
    if (status / 100 == 2) return Outcome::wait;  // the end of its header hands over both sides
    if (status == 0) {                            // the capture lacks it
        constexpr std::size_t longest_method = 32;
        const Bytes start = first(pass.input, longest_method);
        if (start.size() < longest_method && std::ranges::all_of(start, is_token))
            return Outcome::wait;
        if (!starts_with_method(start)) {
            pass.conversation.requests.switch_protocol = {{},
                                                          pass.exchange->request.port.value_or(0)};
            return Outcome::wait;
        }
    }
    step_ = Step::aftermath;
    return Outcome::go_on;
}

// A client that has never spoken HTTP must not hide what the server says to that.
MessageReader::Outcome RequestReader::give_up(Pass& pass) {
    if (!began_with_junk_) return Outcome::fail;
    if (pass.exchange != nullptr) end_message(pass);
    step_ = Step::discard;
    return Outcome::go_on;
}

void RequestReader::end_message(Pass& pass) {
    std::exchange(late_events_, {}).for_each([&](std::size_t event) {
        pass.exchange->events.insert(event);
    });
    // An upload is matched with all of the stream that is still there.
    if (complete(pass) && position() < UINT32_MAX)
        pass.conversation.requests.look_back.to_server = static_cast<std::uint32_t>(position());
    if (pass.exchange->request.is_simple) step_ = Step::discard;
}

}  // namespace hornbill::http
