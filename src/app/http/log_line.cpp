#include "app/http/log_line.h"

#include <fmt/core.h>

#include "app/common/secrets.h"
#include "app/http/disclosure.h"
#include "app/http/exchange.h"
#include "base/encoding.h"

namespace hornbill::http {
namespace {

constexpr Bytes column_mark = "[**]";

// No field can hold the mark between columns, or the quotes that a format may put round it.
void append_escaped(ByteBuffer& out, Bytes text) {
    for (; !text.empty(); text.remove_prefix(1)) {
        const char c = text.front();
        if (!is_printable(c) || c == '"' || text.starts_with(column_mark)) {
            out.append(fmt::format("\\x{:02X}", octet(c)));
            continue;
        }
        if (c == '\\') out.append(c);
        out.append(c);
    }
}

std::optional<Bytes> cookie_named(const Request& request, Bytes name) {
    for (Bytes rest = request.head.value("Cookie").value_or(""); !rest.empty();) {
        const Halves pair = cut(rest, ';');
        const Halves cookie = cut(trim(pair.before), '=');
        if (cookie.found && cookie.before == name) return cookie.after;
        rest = pair.after;
    }
    return std::nullopt;
}

std::optional<Bytes> text_for(const Exchange& exchange, const Conversion& conversion) {
    const Request& request = exchange.request;
    const Response& response = exchange.response;
    switch (conversion.letter) {
        case 'h': return request.head[request.host];
        case 'H': return request.head[request.version];
        case 'm': return request.head[request.method];
        case 'u': return request.head[request.raw_uri];
        case 'i': return request.head.value(conversion.name);
        case 'C': return cookie_named(request, conversion.name);
        case 's': return response.head[response.status];
        default: return response.head.value(conversion.name);
    }
}

class HttpLineWriter final : public LineWriter {
public:
    explicit HttpLineWriter(const Setting& entry) {
        shown_.shows_passwords = wants_passwords(entry);
    }

    std::string_view usual_format(bool extended) const override {
        return extended ? "%T %U%E[**]%a:%p -> %A:%P" : "%T %U[**]%a:%p -> %A:%P";
    }
    std::string_view letters() const override { return "UEbBhHmuiCso"; }

    void append(ByteBuffer& out, const Transaction& transaction,
                const Conversion& conversion) const override {
        const Exchange& exchange = Exchange::of(transaction);
        switch (conversion.letter) {
            case 'U': return append_usual(out, exchange.request);
            case 'E': return append_extended(out, exchange);
            case 'b': return append_decimal(out, exchange.request.body_size);
            case 'B': return append_decimal(out, exchange.response.body_size);
            default: break;
        }
        const Bytes text = text_for(exchange, conversion).value_or("-");
        if (conversion.letter == 'u' || equals_nocase(conversion.name, "Referer") ||
            equals_nocase(conversion.name, "Location")) {
            append_url(out, text, conversion.most_bytes);
        } else {
            append_escaped(out, first(text, conversion.most_bytes));
        }
    }

private:
    void append_url(ByteBuffer& out, Bytes url, std::size_t most_bytes = SIZE_MAX) const {
        const std::optional<Bytes> secret = shown_.secret_in(url);
        const auto start =
            secret ? static_cast<std::size_t>(secret->data() - url.data()) : SIZE_MAX;
        url = first(url, most_bytes);
        append_escaped(out, first(url, start));
        if (!secret || start >= url.size()) return;
        out.append(redacted);
        append_escaped(out, after(url, start + secret->size()));
    }

    void append_usual(ByteBuffer& out, const Request& request) const {
        append_escaped(out, request.head[request.host].value_or("<hostname unknown>"));
        out.append(column_mark);
        append_url(out, request.head[request.raw_uri].value_or(""));
        out.append(column_mark);
        append_escaped(out, request.head.value("User-Agent").value_or("<useragent unknown>"));
    }

    void append_extended(ByteBuffer& out, const Exchange& exchange) const {
        const Request& request = exchange.request;
        const Response& response = exchange.response;
        out.append(column_mark);
        append_url(out, request.head.value("Referer").value_or("<no referer>"));
        for (const Bytes field : {request.head[request.method].value_or(""),
                                  request.head[request.version].value_or("<no protocol>"),
                                  response.head[response.status].value_or("<no status>")}) {
            out.append(column_mark);
            append_escaped(out, field);
        }
        const std::optional<Bytes> location = response.head.value("Location");
        if (location && (response.status_number == 301 || response.status_number == 302)) {
            out.append(" => ");
            append_url(out, *location);
        }
        out.append(column_mark);
        append_decimal(out, response.body_size);
        out.append(" bytes");
    }

    Disclosure shown_;
};

}  // namespace

std::unique_ptr<LineWriter> make_line_writer(const Setting& entry) {
    return std::make_unique<HttpLineWriter>(entry);
}

}  // namespace hornbill::http
