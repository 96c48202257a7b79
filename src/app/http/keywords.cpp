#include "app/http/keywords.h"

#include <algorithm>

#include "app/http/exchange.h"
#include "base/error.h"

namespace hornbill::http {

namespace {

using Shape = StickyBuffer::Shape;
using Found = std::optional<Bytes>;

constexpr Readiness in_both(Progress progress) { return {progress, progress}; }

const Message& message_for(const Transaction& transaction, const BufferRequest& wanted) {
    return Exchange::of(transaction).message(wanted.direction);
}

template <Extent Request::* part>
Found request_part(const Transaction& transaction, const BufferRequest& /*wanted*/) {
    const Request& request = Exchange::of(transaction).request;
    return request.head[request.*part];
}

template <Extent Response::* part>
Found response_part(const Transaction& transaction, const BufferRequest& /*wanted*/) {
    const Response& response = Exchange::of(transaction).response;
    return response.head[response.*part];
}

template <Extent Message::* part>
Found message_part(const Transaction& transaction, const BufferRequest& wanted) {
    const Message& message = message_for(transaction, wanted);
    return message.head[message.*part];
}

template <Literal name>
Found field_value(const Transaction& transaction, const BufferRequest& wanted) {
    static constexpr FieldName field{name.text.data()};
    return message_for(transaction, wanted).head.value(field);
}

constexpr PerDirection<FieldName> cookie_field{"Cookie", "Set-Cookie"};

Found cookie(const Transaction& transaction, const BufferRequest& wanted) {
    return message_for(transaction, wanted).head.value(cookie_field[wanted.direction]);
}

Found raw_host(const Transaction& transaction, const BufferRequest& /*wanted*/) {
    const Request& request = Exchange::of(transaction).request;
    const Found in_uri = request.head[request.uri_host];
    return in_uri ? in_uri : request.head.value("Host");
}

// Null until the header is complete, since rules test these buffers for what they lack.
const Head* complete_head(const Transaction& transaction, const BufferRequest& wanted) {
    if (transaction.progress[wanted.direction] <= stage::headers) return nullptr;
    return &message_for(transaction, wanted).head;
}

Found unless_empty(Bytes bytes) { return bytes.empty() ? std::nullopt : Found{bytes}; }

void append_field(ByteBuffer& out, const Head& head, const Head::Field& field) {
    out.append(head.view(field.name));
    out.append(": ");
    out.append(head.view(field.value));
}

Found raw_header(const Transaction& transaction, const BufferRequest& wanted) {
    return unless_empty(message_for(transaction, wanted).head.raw_fields());
}

Found normalised_header(const Transaction& transaction, const BufferRequest& wanted) {
    const Head* const head = complete_head(transaction, wanted);
    if (head == nullptr) return std::nullopt;
    const Head::Field* const cookies = head->field(cookie_field[wanted.direction]);
    for (const Head::Field& field : head->fields()) {
        if (&field == cookies) continue;
        append_field(wanted.scratch, *head, field);
        wanted.scratch.append("\r\n");
    }
    return unless_empty(wanted.scratch.view());
}

Found header_names(const Transaction& transaction, const BufferRequest& wanted) {
    const Head* const head = complete_head(transaction, wanted);
    if (head == nullptr || head->fields().empty()) return std::nullopt;
    for (const Head::Field& field : head->fields()) {
        wanted.scratch.append("\r\n");
        wanted.scratch.append(head->view(field.name));
    }
    wanted.scratch.append("\r\n\r\n");
    return wanted.scratch.view();
}

Found message_start(const Transaction& transaction, const BufferRequest& wanted) {
    const Head* const head = complete_head(transaction, wanted);
    const Found line = message_part<&Message::line>(transaction, wanted);
    if (head == nullptr || !line) return std::nullopt;
    wanted.scratch.append(*line);
    wanted.scratch.append("\r\n");
    for (const Head::Field& field : head->fields()) {
        append_field(wanted.scratch, *head, field);
        wanted.scratch.append("\r\n");
    }
    if (!head->fields().empty()) wanted.scratch.append("\r\n");
    return wanted.scratch.view();
}

Found each_field(const Transaction& transaction, const BufferRequest& wanted) {
    const Head& head = message_for(transaction, wanted).head;
    if (wanted.index >= head.fields().size()) return std::nullopt;
    append_field(wanted.scratch, head, head.fields()[wanted.index]);
    return wanted.scratch.view();
}

void check_method_content(Bytes pattern, bool /*nocase*/) {
    if (!pattern.empty() && (is_blank(pattern.front()) || is_blank(pattern.back())))
        throw Error{"a method never starts or ends with a space or a tab"};
}

void check_host_content(Bytes pattern, bool nocase) {
    if (nocase) throw Error{"http.host is in lower case, so remove nocase"};
    if (std::ranges::any_of(pattern, is_upper))
        throw Error{"http.host is in lower case, so upper-case content cannot match"};
}

void check_version_content(Bytes pattern, bool /*nocase*/) {
    if (cut(pattern, ' ').found) throw Error{"http.protocol never holds a space"};
}

TransactionTest compile_urilen(std::string_view argument) {
    return
        [test = parse_urilen(argument)](const Transaction& transaction, Direction, Witness seen) {
            const Request& request = Exchange::of(transaction).request;
            const Found uri = request.head[test.is_raw ? request.raw_uri : request.uri];
            return uri && test.comparison.holds(seen(uri->size()));
        };
}

SizeLimit limit_of_urilen(std::string_view argument) {
    const UriLengthTest test = parse_urilen(argument);
    return {test.is_raw ? "http.uri.raw" : "http.uri", test.comparison.possible_values()};
}

// A row whose old spelling is a content modifier.
constexpr StickyBuffer with_modifier(StickyBuffer row, std::string_view modifier, char pcre_flag) {
    row.modifier = modifier;
    row.pcre_flag = pcre_flag;
    return row;
}

// A row whose old spelling is a sticky buffer too.
constexpr StickyBuffer with_alias(StickyBuffer row, std::string_view alias) {
    row.aliases = {alias};
    return row;
}

}  // namespace

UriLengthTest parse_urilen(std::string_view argument) {
    const Halves parts = cut(argument, ',');
    const std::string_view form = parts.found ? trim(parts.after) : "norm";
    if (form != "norm" && form != "raw")
        throw Error{"'{}' is neither 'norm' nor 'raw'", printable(form)};
    // Suricata reads a range with nothing inside, such as `7<>8`, as its first number.
    const auto [from, to, is_range] = cut(parts.before, '<');
    const auto low = parse_integer<std::uint16_t>(trim(from));
    const auto high = parse_integer<std::uint16_t>(trim(cut(to, '>').after));
    const bool is_hollow = low && high && *high <= *low + 1;
    return {Comparison{is_hollow ? from : parts.before, UINT16_MAX}, form == "raw"};
}

// clang-format off
constexpr std::array<StickyBuffer, 29> buffers = std::to_array<StickyBuffer>({
    with_modifier({.name = "http.uri", .help = "Normalised request URI",
                   .ready = in_request(stage::line), .read = request_part<&Request::uri>,
                   .aliases = {"http.uri.normalized"}}, "http_uri", 'U'),
    with_modifier({"http.uri.raw", "Request URI as it was sent",
                   in_request(stage::line), request_part<&Request::raw_uri>}, "http_raw_uri", 'I'),
    with_modifier({.name = "http.method", .help = "Request method",
                   .ready = in_request(stage::line), .read = request_part<&Request::method>,
                   .prefilter_rank = 4, .check_content = check_method_content}, "http_method", 'M'),
    with_alias({"http.request_line", "Request line",
                in_request(stage::line), message_part<&Message::line>}, "http_request_line"),
    with_alias({"http.response_line", "Status line",
                in_response(stage::line), message_part<&Message::line>}, "http_response_line"),
    with_alias({.name = "http.protocol", .help = "Version in the request or status line",
                .ready = in_both(stage::line), .read = message_part<&Message::version>,
                .check_content = check_version_content}, "http_protocol"),
    with_modifier({.name = "http.stat_code", .help = "Status code",
                   .ready = in_response(stage::line), .read = response_part<&Response::status>,
                   .prefilter_rank = 4}, "http_stat_code", 'S'),
    with_modifier({.name = "http.stat_msg", .help = "Reason phrase of the status",
                   .ready = in_response(stage::line), .read = response_part<&Response::reason>,
                   .prefilter_rank = 3}, "http_stat_msg", 'Y'),

    with_modifier({"http.header", "Normalised header fields, without cookies",
                   in_both(stage::headers), normalised_header}, "http_header", 'H'),
    with_modifier({"http.header.raw", "Header fields as they were sent",
                   in_both(stage::body), raw_header}, "http_raw_header", 'D'),
    with_alias({"http.header_names", "Names of the header fields, each between line ends",
                in_both(stage::headers), header_names}, "http_header_names"),
    with_alias({"http.start", "Request or status line, and normalised header fields",
                in_both(stage::headers), message_start}, "http_start"),
    {"http.request_header", "Each field of the request, as 'name: value'",
     in_request(stage::headers), each_field, Shape::multiple},
    {"http.response_header", "Each field of the response, as 'name: value'",
     in_response(stage::headers), each_field, Shape::multiple},

    with_modifier({.name = "http.host", .help = "Host in lower case, without the port",
                   .ready = in_request(stage::headers), .read = request_part<&Request::host>,
                   .check_content = check_host_content}, "http_host", 'W'),
    with_modifier({"http.host.raw", "Host in the URI, or else the Host field as it was sent",
                   in_request(stage::headers), raw_host}, "http_raw_host", 'Z'),
    with_modifier({"http.cookie", "Cookie or Set-Cookie field",
                   in_both(stage::headers), cookie}, "http_cookie", 'C'),
    with_modifier({"http.user_agent", "User-Agent field",
                   in_request(stage::headers), field_value<"User-Agent">}, "http_user_agent", 'V'),
    with_alias({"http.accept", "Accept field",
                in_request(stage::headers), field_value<"Accept">}, "http_accept"),
    with_alias({"http.accept_enc", "Accept-Encoding field",
                in_request(stage::headers), field_value<"Accept-Encoding">}, "http_accept_enc"),
    with_alias({"http.accept_lang", "Accept-Language field",
                in_request(stage::headers), field_value<"Accept-Language">}, "http_accept_lang"),
    with_alias({"http.referer", "Referer field",
                in_request(stage::headers), field_value<"Referer">}, "http_referer"),
    with_alias({"http.connection", "Connection field",
                in_both(stage::headers), field_value<"Connection">}, "http_connection"),
    with_alias({"http.content_len", "Content-Length field",
                in_both(stage::headers), field_value<"Content-Length">}, "http_content_len"),
    with_alias({"http.content_type", "Content-Type field",
                in_both(stage::headers), field_value<"Content-Type">}, "http_content_type"),
    {"http.location", "Location field", in_response(stage::headers), field_value<"Location">},
    {"http.server", "Server field", in_response(stage::headers), field_value<"Server">},

    with_modifier({"http.request_body", "Decoded request body",
                   in_request(stage::body), nullptr, Shape::body}, "http_client_body", 'P'),
    with_modifier({"http.response_body", "Decoded response body",
                   in_response(stage::body), nullptr, Shape::files}, "http_server_body", 'Q'),
});
// clang-format on

constexpr std::array<TransactionKeyword, 1> keywords{{
    {"urilen",
     "Length of the normalised URI, or with ',raw' of the URI as it was sent",
     in_request(stage::line),
     compile_urilen,
     {},
     false,
     limit_of_urilen},
}};

}  // namespace hornbill::http
