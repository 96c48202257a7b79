#include "app/http2/eve.h"

#include <algorithm>

#include "app/common/names.h"
#include "app/dns/eve.h"
#include "app/http/disclosure.h"
#include "app/http2/codes.h"
#include "app/http2/stream.h"
#include "base/text.h"

namespace hornbill::http2 {
namespace {

using http::Disclosure;
using Remark = FieldList::Remark;

// Logs know only the settings that have a name, and say nothing of windows.
bool is_logged(const Signal& signal) {
    if (signal.kind == Signal::Kind::setting)
        return !name_in(setting_names, signal.setting).empty();
    return signal.kind != Signal::Kind::window;
}

bool has_logged_signals(const Side& side) { return std::ranges::any_of(side.signals, is_logged); }

bool is_worth_logging(const Stream& stream) {
    return std::ranges::any_of(both_directions, [&](Direction direction) {
        return stream.sides[direction].has_fields || has_logged_signals(stream.sides[direction]);
    });
}

constexpr std::string_view error_of(Remark::Kind kind) {
    switch (kind) {
        case Remark::Kind::zero_index: return "HTTP2HeaderDecodeIndex0";
        case Remark::Kind::unknown_index: return "HTTP2HeaderDecodeNotIndexed";
        case Remark::Kind::overflow: return "HTTP2HeaderDecodeIntegerOverflow";
        default: return "HTTP2HeaderDecodeError";
    }
}

void write_fields(JsonWriter& json, JsonWriter::Key key, const Stream& stream, Direction direction,
                  const Disclosure& shown) {
    const Side& side = stream.sides[direction];
    if (!side.has_fields) return;
    std::size_t written = 0;
    const auto write_up_to = [&](std::size_t end) {
        for (; written < end; ++written) {
            const FieldList::Field field = side.fields[written];
            json.open();
            json.text("name", field.name);
            json.key("value");
            shown.write_value(json, direction, field.name, field.value);
            json.close();
        }
    };
    json.open_array(key);
    for (const Remark& remark : side.fields.remarks()) {
        write_up_to(remark.position);
        json.open();
        if (remark.kind == Remark::Kind::size_update) {
            json.number("table_size_update", remark.table_size);
        } else {
            json.text("error", error_of(remark.kind));
        }
        json.close();
    }
    write_up_to(side.fields.size());
    json.close_array();
}

// The members that records of HTTP/1 have too. Of each field the last one counts, but
// `:authority` overrides `host`.
void write_summary(JsonWriter& json, const Stream& stream, const Disclosure& shown) {
    struct Member {
        Bytes field, key;
        bool is_number = false;
        std::optional<Bytes> value{};
    };
    auto members = std::to_array<Member>({{"host", "hostname"},
                                          {":method", "http_method"},
                                          {":path", "url"},
                                          {"user-agent", "http_user_agent"},
                                          {":status", "status", true},
                                          {"content-length", "length", true}});
    for (const Direction direction : both_directions)
        stream.sides[direction].fields.for_each([&](const FieldList::Field& field) {
            for (Member& member : members)
                if (equals_nocase(field.name, member.field)) member.value = field.value;
        });
    if (const auto authority = stream.sides.to_server.fields.first_value(":authority"))
        members.front().value = authority;
    for (const Member& member : members) {
        if (!member.value) continue;
        if (!member.is_number) {
            json.key(member.key);
            shown.write_value(json, Direction::to_server, member.field, *member.value);
        } else if (const auto number = parse_integer<std::uint64_t>(*member.value)) {
            json.key(member.key);
            json.number(*number);
        }
    }
}

// NO_ERROR becomes NOERROR, or NoError.
void append_run_together(ByteBuffer& out, std::string_view name, bool in_capitals) {
    bool starts_word = true;
    for (const char c : name) {
        if (c != '_') out.append(in_capitals || starts_word ? c : to_lower(c));
        starts_word = c == '_';
    }
}

void write_settings(JsonWriter& json, const Side& side) {
    const auto is_setting = [](const Signal& signal) {
        return signal.kind == Signal::Kind::setting && is_logged(signal);
    };
    if (std::ranges::none_of(side.signals, is_setting)) return;
    json.open_array("settings");
    for (const Signal& signal : side.signals) {
        if (!is_setting(signal)) continue;
        json.open();
        json.plain("settings_id", [&](ByteBuffer& out) {
            append_run_together(out, name_in(setting_names, signal.setting), true);
        });
        json.number("settings_value", signal.value);
        json.close();
    }
    json.close_array();
}

void write_error(JsonWriter& json, const Signal& signal) {
    const std::string_view name = name_in(error_names, signal.value);
    json.plain("error_code", [&](ByteBuffer& out) {
        append_run_together(out, name, signal.kind == Signal::Kind::goaway);
        if (name.empty()) append_decimal(out, signal.value);
    });
}

// Only the first error and the first weight are written, and which of them is first to repeat.
void write_signals(JsonWriter& json, JsonWriter::Key key, const Side& side) {
    if (!has_logged_signals(side)) return;
    json.open(key);
    write_settings(json, side);
    bool has_error = false;
    bool has_weight = false;
    bool has_repeat = false;
    for (const Signal& signal : side.signals) {
        if (signal.kind == Signal::Kind::setting || signal.kind == Signal::Kind::window) continue;
        const bool is_weight = signal.kind == Signal::Kind::weight;
        if (std::exchange(is_weight ? has_weight : has_error, true)) {
            if (!std::exchange(has_repeat, true))
                json.text("has_multiple", is_weight ? "priority" : "error_code");
        } else if (is_weight) {
            json.number("priority", signal.value);
        } else {
            write_error(json, signal);
        }
    }
    json.close();
}

void write_stream(JsonWriter& json, const Transaction& transaction, const Disclosure& shown) {
    const Stream& stream = Stream::of(transaction);
    json.open("http");
    json.text("version", "2");
    write_fields(json, "request_headers", stream, Direction::to_server, shown);
    write_fields(json, "response_headers", stream, Direction::to_client, shown);
    write_summary(json, stream, shown);
    json.open("http2");
    json.number("stream_id", stream.number);
    write_signals(json, "request", stream.sides.to_server);
    write_signals(json, "response", stream.sides.to_client);
    json.close();
    json.close();
}

// The answer, which repeats the question, or else the request.
const Transaction* dns_message_of(const Transaction& stream) {
    const Transaction* const response = stream.carried(Direction::to_client);
    return response != nullptr ? response : stream.carried(Direction::to_server);
}

class StreamRecorder final : public Recorder {
public:
    StreamRecorder(const Setting& options, Describer write_dns)
        : shown_{http::disclosure_rows.read(options)}, write_dns_{std::move(write_dns)} {}

    void write(const Transaction& transaction, RecordSink& sink) const override {
        if (!is_worth_logging(Stream::of(transaction))) return;
        const Transaction* const message = write_dns_ ? dns_message_of(transaction) : nullptr;
        JsonWriter& json = sink.begin_as(message != nullptr ? "dns" : "http", Direction::to_server);
        write_stream(json, transaction, shown_);
        if (message != nullptr) write_dns_(json, *message);
        sink.end();
    }

private:
    Disclosure shown_;
    Describer write_dns_;  // optional
};

}  // namespace

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    return std::make_unique<StreamRecorder>(options, nullptr);
}

Describer make_describer(const Setting& /*alert_options*/) {
    return [](JsonWriter& json, const Transaction& transaction) {
        write_stream(json, transaction, {});
    };
}

std::unique_ptr<Recorder> make_doh_recorder(const Setting& options) {
    return std::make_unique<StreamRecorder>(options, dns::make_carried_writer(options));
}

Describer make_doh_describer(const Setting& alert_options) {
    return [write_dns = dns::make_describer(alert_options)](JsonWriter& json,
                                                            const Transaction& transaction) {
        write_stream(json, transaction, {});
        if (const Transaction* const message = dns_message_of(transaction))
            write_dns(json, *message);
    };
}

}  // namespace hornbill::http2
