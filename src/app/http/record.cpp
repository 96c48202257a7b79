#include "app/http/record.h"

#include "app/http/disclosure.h"
#include "app/http/exchange.h"

namespace hornbill::http {

namespace {

constexpr std::size_t longest_logged_name = 255;
constexpr std::size_t longest_logged_value = 2047;

[[gnu::always_inline]] inline void write_if_present(JsonWriter& json, JsonWriter::Key key,
                                                    std::optional<Bytes> value) {
    if (value) json.text(key, *value);
}

void write_url(JsonWriter& json, Bytes key, std::optional<Bytes> url, const Disclosure& shown) {
    if (!url) return;
    json.key(key);
    shown.write_url(json, *url);
}

void write_content_range(JsonWriter& json, Bytes field) {
    json.open("content_range");
    json.text("raw", field);
    const ContentRange range = parse_content_range(field).value_or(ContentRange{});
    if (range.start) json.number("start", *range.start);
    if (range.end) json.number("end", *range.end);
    if (range.size) json.number("size", *range.size);
    json.close();
}

void write_basics(JsonWriter& json, const Exchange& exchange, const Disclosure& shown) {
    const Request& request = exchange.request;
    if (const std::optional<Bytes> host = request.head[request.host]) {
        json.text("hostname", *host);
        if (request.port) json.number("http_port", *request.port);
    }
    write_url(json, "url", request.head[request.raw_uri], shown);
    write_if_present(json, "http_user_agent", request.head.value("User-Agent"));
    write_if_present(json, "xff", request.head.value("X-Forwarded-For"));
    if (const auto type = exchange.response.head.value("Content-Type"))
        json.text("http_content_type", cut(*type, ';').before);
    if (const auto range = exchange.response.head.value("Content-Range"))
        write_content_range(json, *range);
}

void write_extended(JsonWriter& json, const Exchange& exchange, const Disclosure& shown) {
    const Request& request = exchange.request;
    const Response& response = exchange.response;
    write_url(json, "http_refer", request.head.value("Referer"), shown);
    write_if_present(json, "http_method", request.head[request.method]);
    write_if_present(json, "protocol", request.head[request.version]);
    if (response.status_number != 0) {
        json.number("status", response.status_number);
    } else {
        write_if_present(json, "status_string", response.head[response.status]);
    }
    write_url(json, "redirect", response.head.value("Location"), shown);
    json.number("length", response.body_size);
}

class HttpRecorder final : public Recorder {
public:
    explicit HttpRecorder(const Setting& options)
        : extended_{extended_rows.read(options).extended}, shown_{disclosure_rows.read(options)} {}

    void write(const Transaction& transaction, RecordSink& sink) const override {
        const Exchange& exchange = Exchange::of(transaction);
        JsonWriter& json = sink.begin(Direction::to_server);
        json.number("tx_id", exchange.id);
        json.open("http");
        write_basics(json, exchange, shown_);
        if (extended_) write_extended(json, exchange, shown_);
        write_fields(json, "request_headers", exchange.request.head, Direction::to_server);
        write_fields(json, "response_headers", exchange.response.head, Direction::to_client);
        json.close();
        sink.end();
    }

private:
    void write_fields(JsonWriter& json, JsonWriter::Key key, const Head& head,
                      Direction direction) const {
        if (!shown_.asks_for_fields(direction)) return;
        const bool omits_referer = extended_ && !shown_.asks_for_all(direction);
        const std::size_t before = json.mark();
        json.open_array(key);
        const std::size_t empty = json.mark();
        for (const Head::Field& field : head.fields()) {
            const Bytes name = head.view(field.name);
            if (!shown_.asks_for(direction, name)) continue;
            if (omits_referer && equals_nocase(name, "Referer")) continue;
            json.open();
            json.text("name", first(name, longest_logged_name));
            json.text("value", first(head.view(field.value), longest_logged_value));
            json.close();
        }
        if (json.mark() == empty) {
            json.rewind(before);
        } else {
            json.close_array();
        }
    }

    bool extended_;
    Disclosure shown_;
};

const Body* body_of(const Exchange& exchange, Direction direction) {
    if (direction == Direction::to_server) return &exchange.request_body;
    for (const Owned<File>& file : exchange.files)
        if (file->content.direction() == direction) return &file->content;
    return nullptr;
}

Bytes response_body(const Exchange& exchange) {
    const Body* body = body_of(exchange, Direction::to_client);
    return body != nullptr ? body->kept() : Bytes{};
}

void write_bodies(JsonWriter& json, const Exchange& exchange, bool printable, bool base64) {
    const Bytes request = exchange.request_body.kept();
    const Bytes response = response_body(exchange);
    if (printable && !request.empty()) json.dotted("http_request_body_printable", request);
    if (printable && !response.empty()) json.dotted("http_response_body_printable", response);
    if (base64 && !request.empty()) json.base64("http_request_body", request);
    if (base64 && !response.empty()) json.base64("http_response_body", response);
}

}  // namespace

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    return std::make_unique<HttpRecorder>(options);
}

// A body lets go only of what rules have seen, and this is called whenever they have.
Bytes take_body(Transaction& transaction, Direction direction) {
    auto& exchange = static_cast<Exchange&>(transaction);
    const Body* body = body_of(exchange, direction);
    if (body == nullptr) return {};
    const std::uint64_t taken = std::exchange(exchange.message(direction).body_taken, body->size());
    return last(body->kept(), body->size() - taken);
}

Describer make_describer(const Setting& alert_options) {
    return [printable = alert_options["http-body-printable"].boolean(false),
            base64 = alert_options["http-body"].boolean(false)](JsonWriter& json,
                                                                const Transaction& transaction) {
        const Exchange& exchange = Exchange::of(transaction);
        json.open("http");
        const Disclosure no_secrets;
        write_basics(json, exchange, no_secrets);
        write_extended(json, exchange, no_secrets);
        if (printable || base64) write_bodies(json, exchange, printable, base64);
        json.close();
    };
}

}  // namespace hornbill::http
