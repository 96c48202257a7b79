#include "app/dnp3/eve.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>

#include "app/common/secrets.h"
#include "app/dnp3/fragment.h"
#include "protocol/script_support.h"

namespace hornbill::dnp3 {
namespace {

template <typename Number>
void write_formatted(JsonWriter& json, Number number) {
    std::array<char, 32> text{};
    json.raw({text.data(), fmt::format_to_n(text.data(), text.size(), "{}", number).size});
}

enum class Reader : std::uint8_t { log, log_with_passwords, script };

void write_value(JsonWriter& json, const Point::Value& value, Reader reader) {
    const Field& field = *value.field;
    json.key(field.name);
    switch (field.kind) {
        case Field::Kind::number:
        case Field::Kind::length: return json.number(value.bits);
        case Field::Kind::signed_number:
            return write_formatted(json, field.bits == 16 ? static_cast<std::int16_t>(value.bits)
                                                          : static_cast<std::int32_t>(value.bits));
        case Field::Kind::real: {
            const double real =
                field.bits == 32
                    ? double{std::bit_cast<float>(static_cast<std::uint32_t>(value.bits))}
                    : std::bit_cast<double>(value.bits);
            return std::isfinite(real) ? write_formatted(json, real) : json.raw("null");
        }
        case Field::Kind::text: return json.text(value.bytes);
        case Field::Kind::secret:
            return json.text(reader != Reader::log || value.bytes.empty() ? value.bytes : redacted);
        case Field::Kind::binary:
            if (reader == Reader::script) return write_for_script(json, value.bytes);
            return json.plain([&](ByteBuffer& out) { append_base64(out, value.bytes); });
    }
}

void write_points(JsonWriter& json, const Object& object, Reader reader) {
    PointReader points{object};
    const Point* point = points.next();
    if (point == nullptr) return;
    json.open_array("points");
    for (; point != nullptr; point = points.next()) {
        json.open();
        json.number("prefix", point->prefix);
        json.number("index", point->index);
        if (object.has_size_prefix()) json.number("size", point->prefix);
        for (const Point::Value& value : point->values) write_value(json, value, reader);
        json.close();
    }
    json.close_array();
}

void write_objects(JsonWriter& json, const Fragment& fragment, Reader reader) {
    if (fragment.objects.empty()) return;
    json.open_array("objects");
    for (const Object& object : fragment.objects) {
        json.open();
        json.number("group", object.group);
        json.number("variation", object.variation);
        json.number("qualifier", object.qualifier);
        json.number("prefix_code", object.prefix_code());
        json.number("range_code", object.range_code());
        json.number("start", object.start);
        json.number("stop", object.stop);
        json.number("count", object.count);
        write_points(json, object, reader);
        json.close();
    }
    json.close_array();
}

void write_indicators(JsonWriter& json, std::uint16_t indicators) {
    json.open("iin");
    if (indicators != 0) {
        json.open_array("indicators");
        for (const auto& [name, bit] : indicator_names)
            if ((indicators & bit) != 0) json.text(name);
        json.close_array();
    }
    json.close();
}

std::string_view type_of(const Fragment& fragment) {
    if (!fragment.is_response()) return "request";
    return fragment.function() == function_code::unsolicited_response ? "unsolicited_response"
                                                                      : "response";
}

void write_fragment(JsonWriter& json, const Fragment& fragment, Reader reader) {
    const LinkHeader& link = fragment.link;
    json.text("type", type_of(fragment));
    json.open("control");
    json.flag("dir", link.is_from_master());
    json.flag("pri", (link.control & 0x40U) != 0);
    json.flag("fcb", (link.control & 0x20U) != 0);
    json.flag("fcv", (link.control & 0x10U) != 0);
    json.number("function_code", link.function());
    json.close();
    json.number("src", link.source);
    json.number("dst", link.destination);

    const std::uint8_t control = fragment.control();
    json.open("application");
    json.open("control");
    json.flag("fir", (control & 0x80U) != 0);
    json.flag("fin", (control & 0x40U) != 0);
    json.flag("con", (control & 0x20U) != 0);
    json.flag("uns", (control & 0x10U) != 0);
    json.number("sequence", control & 0x0fU);
    json.close();
    json.number("function_code", fragment.function().value_or(0));
    write_objects(json, fragment, reader);
    json.flag("complete", fragment.is_all_read);
    json.close();
    if (fragment.is_response()) write_indicators(json, fragment.indicators());
}

class FragmentRecorder final : public Recorder {
public:
    explicit FragmentRecorder(bool shows_passwords)
        : reader_{shows_passwords ? Reader::log_with_passwords : Reader::log} {}

    void write(const Transaction& transaction, RecordSink& sink) const override {
        const Fragment& fragment = as_fragment(transaction);
        if (!fragment.has_ended || fragment.is_confirmation()) return;
        JsonWriter& json = sink.begin(Direction::to_server);
        json.open("dnp3");
        write_fragment(json, fragment, reader_);
        json.close();
        sink.end();
    }

private:
    Reader reader_;
};

void describe(JsonWriter& json, const Transaction& transaction) {
    const Fragment& fragment = as_fragment(transaction);
    if (!fragment.has_ended) return;
    json.open("dnp3");
    json.key(fragment.is_response() ? "response" : "request");
    json.open();
    write_fragment(json, fragment, Reader::log);
    json.close();
    json.close();
}

}  // namespace

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    return std::make_unique<FragmentRecorder>(wants_passwords(options));
}

Describer make_describer(const Setting& /*alert_options*/) { return describe; }

void describe_for_scripts(JsonWriter& json, const Transaction& transaction) {
    const Fragment& fragment = as_fragment(transaction);
    json.number("tx_num", fragment.id + 1);
    json.flag("is_request", !fragment.is_response());
    json.key(fragment.is_response() ? "response" : "request");
    json.open();
    json.flag("done", fragment.has_ended);
    json.flag("complete", fragment.is_all_read);
    json.open("link_header");
    json.number("len", fragment.link.length);
    json.number("control", fragment.link.control);
    json.number("dst", fragment.link.destination);
    json.number("src", fragment.link.source);
    json.number("crc", fragment.link.crc);
    json.close();
    json.number("transport_header", fragment.transport.bits);
    json.open("application_header");
    json.number("control", fragment.control());
    json.number("function_code", fragment.function().value_or(0));
    json.close();
    if (fragment.is_response()) json.number("indicators", fragment.indicators());
    write_objects(json, fragment, Reader::script);
    json.close();
}

}  // namespace hornbill::dnp3
