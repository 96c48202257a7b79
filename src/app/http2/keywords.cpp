#include "app/http2/keywords.h"

#include <algorithm>

#include "app/http/keywords.h"
#include "app/http2/codes.h"
#include "app/http2/stream.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill::http2 {
namespace {

using Shape = StickyBuffer::Shape;
using Found = std::optional<Bytes>;
using Field = FieldList::Field;
using http::Literal;

constexpr PerDirection<Bytes> cookie_field{"cookie", "set-cookie"};

const FieldList& fields_for(const Transaction& transaction, const BufferRequest& wanted) {
    return Stream::of(transaction).sides[wanted.direction].fields;
}

Bytes append_all(ByteBuffer& out, std::initializer_list<Bytes> parts) {
    for (const Bytes part : parts) out.append(part);
    return out.view();
}

Found unless_empty(Bytes bytes) { return bytes.empty() ? std::nullopt : Found{bytes}; }

template <Literal text>
Found constant(const Transaction& /*transaction*/, const BufferRequest& /*wanted*/) {
    return text.text.data();
}

template <Literal name>
Found first_value(const Transaction& transaction, const BufferRequest& wanted) {
    return fields_for(transaction, wanted).first_value(name.text.data());
}

template <Literal name>
Found joined_value(const Transaction& transaction, const BufferRequest& wanted) {
    return fields_for(transaction, wanted).joined_value(name.text.data(), wanted.scratch);
}

Found cookie(const Transaction& transaction, const BufferRequest& wanted) {
    return fields_for(transaction, wanted)
        .joined_value(cookie_field[wanted.direction], wanted.scratch);
}

Found raw_host(const Transaction& transaction, const BufferRequest& wanted) {
    const Found authority = joined_value<":authority">(transaction, wanted);
    return authority ? authority : joined_value<"host">(transaction, wanted);
}

// In lower case, without user information or a port.
Found host(const Transaction& transaction, const BufferRequest& wanted) {
    ByteBuffer joined{wanted.scratch.memory()};
    Found name = raw_host(transaction, {wanted.direction, 0, joined});
    if (!name) return std::nullopt;
    if (const std::size_t at = name->rfind('@'); at != Bytes::npos) name = after(*name, at + 1);
    const std::size_t end = name->find(':', name->starts_with('[') ? name->find(']') : 0);
    for (const char c : first(*name, end)) wanted.scratch.append(to_lower(c));
    return wanted.scratch.view();
}

Found request_line(const Transaction& transaction, const BufferRequest& wanted) {
    const FieldList& fields = fields_for(transaction, wanted);
    return append_all(wanted.scratch, {fields.first_value(":method").value_or(""), " ",
                                       fields.first_value(":path").value_or(""), " HTTP/2\r\n"});
}

// The final one follows any interim ones (RFC 9113, section 8.1).
Found status_code(const Transaction& transaction, const BufferRequest& wanted) {
    Found status;
    fields_for(transaction, wanted).for_each([&](const Field& field) {
        if (field.name == ":status" && (!status || status->starts_with('1'))) status = field.value;
    });
    return status;
}

Found response_line(const Transaction& transaction, const BufferRequest& wanted) {
    const Found status = status_code(transaction, wanted);
    return append_all(wanted.scratch, {"HTTP/2 ", status.value_or(""), "\r\n"});
}

Found raw_header(const Transaction& transaction, const BufferRequest& wanted) {
    fields_for(transaction, wanted).for_each([&](const Field& field) {
        append_all(wanted.scratch, {field.name, ": ", field.value, "\r\n"});
    });
    return unless_empty(wanted.scratch.view());
}

Found normalised_header(const Transaction& transaction, const BufferRequest& wanted) {
    fields_for(transaction, wanted).for_each([&](const Field& field) {
        if (!equals_nocase(field.name, cookie_field[wanted.direction]))
            append_all(wanted.scratch, {field.name, ": ", trim(field.value), "\r\n"});
    });
    return unless_empty(wanted.scratch.view());
}

Found header_names(const Transaction& transaction, const BufferRequest& wanted) {
    fields_for(transaction, wanted).for_each([&](const Field& field) {
        append_all(wanted.scratch, {"\r\n", field.name});
    });
    return wanted.scratch.empty() ? Found{} : append_all(wanted.scratch, {"\r\n\r\n"});
}

Found each_field(const Transaction& transaction, const BufferRequest& wanted) {
    const FieldList& fields = fields_for(transaction, wanted);
    if (wanted.index >= fields.size()) return std::nullopt;
    const Field field = fields[wanted.index];
    return append_all(wanted.scratch, {field.name, ": ", field.value});
}

Found each_name(const Transaction& transaction, const BufferRequest& wanted) {
    const FieldList& fields = fields_for(transaction, wanted);
    return wanted.index < fields.size() ? fields[wanted.index].name : Found{};
}

template <typename Holds>
TransactionTest any_signal(const Holds& holds) {
    return [holds](const Transaction& transaction, Direction direction, Witness seen) {
        return std::ranges::any_of(Stream::of(transaction).sides[direction].signals,
                                   [&](const Signal& each) { return holds(each, seen); });
    };
}

template <Signal::Kind kind, std::uint64_t highest>
TransactionTest compare_signal(std::string_view argument) {
    return any_signal([test = Comparison{argument, highest}](const Signal& signal, Witness seen) {
        return signal.kind == kind && test.holds(seen(signal.value));
    });
}

TransactionTest compile_error_code(std::string_view argument) {
    return any_signal(
        [test = Comparison{argument, UINT32_MAX, error_names}](const Signal& signal, Witness seen) {
            return (signal.kind == Signal::Kind::goaway || signal.kind == Signal::Kind::reset) &&
                   test.holds(seen(signal.value, error_names));
        });
}

// A name, and perhaps a comparison: `SETTINGS_HEADER_TABLE_SIZE>4096`.
TransactionTest compile_settings(std::string_view argument) {
    const std::string_view name = first(argument, argument.find_first_of(" <>=!&"));
    const auto* const row = std::ranges::find_if(
        setting_names, [&](const NamedValue& each) { return equals_nocase(each.name, name); });
    if (row == setting_names.end())
        throw Error{"'{}' is not a setting, such as SETTINGS_ENABLE_PUSH", printable(name)};
    std::optional<Comparison> test;
    if (name.size() < argument.size()) test.emplace(trim(after(argument, name.size())), UINT32_MAX);
    return any_signal([id = row->value, test](const Signal& signal, Witness seen) {
        return signal.kind == Signal::Kind::setting && signal.setting == id &&
               (!test || test->holds(seen(signal.value)));
    });
}

TransactionTest compile_frame_type(std::string_view argument) {
    return [test = Comparison{argument, UINT8_MAX, frame_type_names}](
               const Transaction& transaction, Direction direction, Witness seen) {
        bool found = false;
        Stream::of(transaction).sides[direction].frame_types.for_each([&](std::size_t type) {
            found = found || test.holds(seen(type, frame_type_names));
        });
        return found;
    };
}

TransactionTest compile_size_update(std::string_view argument) {
    return [test = Comparison{argument, UINT64_MAX}](const Transaction& transaction,
                                                     Direction direction, Witness seen) {
        return std::ranges::any_of(Stream::of(transaction).sides[direction].fields.remarks(),
                                   [&](const FieldList::Remark& remark) {
                                       return remark.kind == FieldList::Remark::Kind::size_update &&
                                              test.holds(seen(remark.table_size));
                                   });
    };
}

TransactionTest compile_urilen(std::string_view argument) {
    return [test = http::parse_urilen(argument)](const Transaction& transaction, Direction,
                                                 Witness seen) {
        const Found path = Stream::of(transaction).sides.to_server.fields.first_value(":path");
        return path && test.comparison.holds(seen(path->size()));
    };
}

constexpr Readiness request_head = in_request(stage::open);
constexpr Readiness response_head = in_response(stage::server_data);
constexpr Readiness either_head{stage::open, stage::server_data};
constexpr Readiness any_time{stage::idle, stage::idle};

}  // namespace

// HTTP/1 says what its buffers are, and how else they are spelt.
constexpr std::array<StickyBuffer, 29> buffers = std::to_array<StickyBuffer>({
    {"http2.header_name",
     "The name of each header field",
     {stage::open, stage::open},
     each_name,
     Shape::multiple},
    {"http.uri", {}, request_head, first_value<":path">},
    {"http.uri.raw", {}, request_head, first_value<":path">},
    {"http.method", {}, request_head, first_value<":method">},
    {"http.request_line", {}, request_head, request_line},
    {"http.response_line", {}, response_head, response_line},
    {"http.protocol", {}, either_head, constant<"HTTP/2">},
    {"http.stat_code", {}, response_head, status_code},
    {"http.stat_msg", {}, response_head, constant<"">},
    {"http.header", {}, either_head, normalised_header},
    {"http.header.raw", {}, either_head, raw_header},
    {"http.header_names", {}, either_head, header_names},
    {"http.request_header", {}, request_head, each_field, Shape::multiple},
    {"http.response_header", {}, in_response(stage::open), each_field, Shape::multiple},
    {"http.host", {}, request_head, host},
    {"http.host.raw", {}, request_head, raw_host},
    {"http.cookie", {}, either_head, cookie},
    {"http.user_agent", {}, request_head, joined_value<"user-agent">},
    {"http.accept", {}, request_head, joined_value<"accept">},
    {"http.accept_enc", {}, request_head, joined_value<"accept-encoding">},
    {"http.accept_lang", {}, request_head, joined_value<"accept-language">},
    {"http.referer", {}, request_head, joined_value<"referer">},
    {"http.connection", {}, either_head, joined_value<"connection">},
    {"http.content_len", {}, either_head, joined_value<"content-length">},
    {"http.content_type", {}, either_head, joined_value<"content-type">},
    {"http.location", {}, response_head, joined_value<"location">},
    {"http.server", {}, response_head, joined_value<"server">},
    {"http.request_body", {}, in_request(stage::client_data), nullptr, Shape::files},
    {"http.response_body", {}, response_head, nullptr, Shape::files},
});

constexpr std::array<TransactionKeyword, 7> keywords{{
    {"http2.frametype", "The type of any frame, as a number or a name such as GOAWAY", any_time,
     compile_frame_type},
    {"http2.errorcode", "The error of any GOAWAY or RST_STREAM, as a number or a name", any_time,
     compile_error_code},
    {"http2.priority", "Any weight that a stream is given", any_time,
     compare_signal<Signal::Kind::weight, UINT8_MAX>},
    {"http2.window", "The increment of any WINDOW_UPDATE", any_time,
     compare_signal<Signal::Kind::window, UINT32_MAX>},
    {"http2.size_update", "Any new size of the table of header fields", any_time,
     compile_size_update},
    {"http2.settings", "A setting's name, and perhaps a test of its value", any_time,
     compile_settings},
    {"urilen", {}, request_head, compile_urilen},
}};

}  // namespace hornbill::http2
