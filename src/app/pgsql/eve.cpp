#include "app/pgsql/eve.h"

#include "app/common/plain_recorder.h"
#include "app/common/secrets.h"
#include "app/common/words.h"
#include "app/pgsql/exchange.h"

namespace hornbill::pgsql {
namespace {

using Renaming = std::pair<Bytes, Bytes>;

// What EVE spells otherwise than the protocol does.
constexpr auto parameter_names = std::to_array<Renaming>(
    {{"DateStyle", "date_style"}, {"IntervalStyle", "interval_style"}, {"TimeZone", "time_zone"}});
constexpr auto mechanism_names = std::to_array<Renaming>(
    {{"SCRAM-SHA-256", "scram_SHA256"}, {"SCRAM-SHA-256-PLUS", "scram_SHA256_plus"}});

Bytes renamed(std::span<const Renaming> names, Bytes name) {
    const auto found = std::ranges::find(names, name, &Renaming::first);
    return found == names.end() ? name : found->second;
}

// An empty name ends the list.
template <typename Visit>
void for_each_parameter(Bytes list, Visit visit) {
    for (Cursor in{list}; !in.empty();) {
        const Bytes name = read_string(in);
        if (name.empty()) return;
        visit(name, read_string(in));
    }
}

// An array of objects with one member each, unless it would be empty.
void write_parameters(JsonWriter& json, JsonWriter::Key key, Bytes list, Bytes except = {}) {
    const std::size_t start = json.mark();
    json.open_array(key);
    const std::size_t empty = json.mark();
    for_each_parameter(list, [&](Bytes name, Bytes value) {
        if (name == except) return;
        json.open();
        json.key(renamed(parameter_names, name));
        json.text(value);
        json.close();
    });
    if (json.mark() == empty) {
        json.rewind(start);
    } else {
        json.close_array();
    }
}

void write_startup(JsonWriter& json, Cursor in) {
    json.plain("protocol_version", [&](ByteBuffer& out) {
        append_decimal(out, in.be16());
        out.append('.');
        append_decimal(out, in.be16());
    });
    std::optional<Bytes> user;
    for_each_parameter(in.rest(), [&](Bytes name, Bytes value) {
        if (name == "user") user = value;
    });
    json.open("startup_parameters");
    if (user) json.text("user", *user);
    write_parameters(json, "optional_parameters", in.rest(), "user");
    json.close();
}

// Empties each string that follows the word PASSWORD, as in CREATE ROLE.
void append_without_passwords(ByteBuffer& out, Bytes query) {
    constexpr Bytes word = "password";
    while (!query.empty()) {
        const std::size_t value =
            query.find_first_not_of(" \t\r\n=", find_nocase(query, word) + word.size());
        out.append(first(query, value));
        query = after(query, value);
        if (!query.starts_with('\'')) continue;
        // A quote within the string is written twice.
        while (consume(query, "'")) query = cut(query, '\'').after;
        out.append("''");
    }
}

void write_query(JsonWriter& json, Bytes query, Memory& memory, bool shows_passwords) {
    ByteBuffer cleared{memory};
    if (!shows_passwords) append_without_passwords(cleared, query);
    json.text("simple_query", shows_passwords ? query : cleared.view());
}

void write_request(JsonWriter& json, const Request& request, bool shows_passwords) {
    json.open("request");
    if (request.copied) {
        json.open("copy_data_in");
        json.number("msg_count", request.copied->count);
        json.number("data_size", request.copied->bytes);
        json.close();
    }
    Cursor in{request.body.view()};
    using enum Request::Kind;
    switch (request.kind) {
        case none: break;
        case ssl: json.text("message", "SSL Request"); break;
        case startup: write_startup(json, in); break;
        case cancel:
            in.skip(4);  // the code of the request
            json.text("message", "cancel_request");
            json.number("process_id", in.be32());
            json.number("secret_key", in.be32());
            break;
        case password:
            if (shows_passwords) {
                json.text("password", read_string(in));
            } else {
                json.flag("password_redacted", true);
            }
            break;
        case sasl_start: {
            const Bytes mechanism = read_string(in);
            json.text("sasl_authentication_mechanism", renamed(mechanism_names, mechanism));
            // With another mechanism than SCRAM, this may be a password or a bearer token.
            if (shows_passwords || mechanism.starts_with("SCRAM-"))
                json.text("sasl_param", after(in.rest(), 4));
            break;
        }
        case sasl_reply: json.text("sasl_response", in.rest()); break;
        case query:
            write_query(json, read_string(in), request.body.memory(), shows_passwords);
            break;
        case copy_done: json.text("message", "copy_done"); break;
        case copy_fail: json.text("copy_fail", read_string(in)); break;
        case terminate: json.text("message", "termination_message"); break;
    }
    json.close();
}

void write_columns(JsonWriter& json, JsonWriter::Key key, std::optional<std::uint16_t> columns) {
    if (!columns) return;
    json.open(key);
    json.number("columns", *columns);
    json.close();
}

void write_response(JsonWriter& json, const Response& response) {
    json.open("response");
    if (response.accepts_ssl) json.flag("ssl_accepted", *response.accepts_ssl);
    if (response.field_count) json.number("field_count", *response.field_count);
    if (response.rows) {
        json.number("data_rows", response.rows->count);
        json.number("data_size", response.rows->bytes);
    }
    write_columns(json, "copy_in_response", response.copy_in_columns);
    write_columns(json, "copy_out_response", response.copy_out_columns);
    if (response.copied) {
        json.open("copy_data_out");
        json.number("row_count", response.copied->count);
        json.number("data_size", response.copied->bytes);
        json.close();
    }
    for (const Response::Text& text : response.texts) {
        json.key(text.name);
        json.text(text.value.view());
    }
    write_parameters(json, "parameter_status", response.parameters.view());
    if (response.backend_key) {
        json.number("process_id", response.backend_key->process);
        json.number("secret_key", response.backend_key->secret);
    }
    json.close();
}

void write_exchange(JsonWriter& json, const Transaction& transaction, bool shows_passwords) {
    const auto& exchange = static_cast<const Exchange&>(transaction);
    json.open("pgsql");
    json.number("tx_id", exchange.id + 1);
    if (exchange.request.kind != Request::Kind::none)
        write_request(json, exchange.request, shows_passwords);
    if (exchange.response.seen) write_response(json, exchange.response);
    json.close();
}

template <bool shows_passwords>
void write_record(JsonWriter& json, const Transaction& transaction) {
    write_exchange(json, transaction, shows_passwords);
}

}  // namespace

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    return make_discreet_recorder<write_record<true>, write_record<false>, RecordSource::client>(
        options);
}

Describer make_describer(const Setting& /*alert_options*/) {
    return [](JsonWriter& json, const Transaction& transaction) {
        write_exchange(json, transaction, false);
    };
}

}  // namespace hornbill::pgsql
