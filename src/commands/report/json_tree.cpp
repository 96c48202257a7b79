#include "commands/report/json_tree.h"

#include <fmt/format.h>
#include <jansson.h>

#include <algorithm>
#include <memory>

#include "codec/json.h"
#include "commands/report/json_view.h"
#include "commands/report/limits.h"

namespace hornbill::report {
namespace {

using Tree = std::unique_ptr<json_t, decltype(&json_decref)>;

Tree parse(Bytes json) {
    constexpr std::size_t flags = JSON_DECODE_ANY | JSON_ALLOW_NUL;
    json_error_t error{};
    json_t* tree = json_loadb(json.data(), json.size(), flags, &error);
    // EVE has unsigned 64-bit numbers, such as SMB's session IDs. Jansson's are signed.
    if (tree == nullptr && json_error_code(&error) == json_error_numeric_overflow)
        tree = json_loadb(json.data(), json.size(), flags | JSON_DECODE_INT_AS_REAL, &error);
    return {tree, json_decref};
}

Bytes text_of(const json_t* string) {
    return {json_string_value(string), json_string_length(string)};
}

void write_integer(JsonWriter& out, json_int_t value) {
    // JavaScript would round a larger one.
    constexpr json_int_t exact = json_int_t{1} << 53U;
    if (value > exact || value < -exact) return out.text(fmt::to_string(value));
    out.raw(fmt::to_string(value));
}

void write_value(JsonWriter& out, json_t* value, unsigned depth);

void write_object(JsonWriter& out, json_t* object, unsigned depth) {
    out.open();
    for (void* member = json_object_iter(object); member != nullptr;
         member = json_object_iter_next(object, member)) {
        out.key(json_object_iter_key(member));
        write_value(out, json_object_iter_value(member), depth + 1);
    }
    out.close();
}

void write_array(JsonWriter& out, json_t* array, unsigned depth) {
    const std::size_t size = json_array_size(array);
    const std::size_t kept = std::min(size, limits::list_items);
    out.open_array();
    for (std::size_t i = 0; i < kept; ++i) write_value(out, json_array_get(array, i), depth + 1);
    if (kept < size) out.text(fmt::format("… [{} more items]", size - kept));
    out.close_array();
}

void write_value(JsonWriter& out, json_t* value, unsigned depth) {
    if (depth > limits::nesting) return out.text("… [nested too deeply]");
    switch (json_typeof(value)) {
        case JSON_OBJECT: return write_object(out, value, depth);
        case JSON_ARRAY: return write_array(out, value, depth);
        case JSON_STRING: return out.text(abridged_text(text_of(value)));
        case JSON_INTEGER: return write_integer(out, json_integer_value(value));
        case JSON_REAL: return out.raw(fmt::to_string(json_real_value(value)));
        case JSON_TRUE: return out.raw("true");
        case JSON_FALSE: return out.raw("false");
        case JSON_NULL: return out.raw("null");
    }
}

}  // namespace

std::optional<std::string> unescaped(Bytes json) {
    const Tree tree = parse(json);
    if (!json_is_string(tree.get())) return std::nullopt;
    return std::string{text_of(tree.get())};
}

std::optional<std::string> abridged(Bytes json) {
    const Tree tree = parse(json);
    if (!tree) return std::nullopt;
    ByteBuffer text;
    JsonWriter out{text};
    write_value(out, tree.get(), 0);
    return std::string{first(text.view(), text.size() - 1)};  // less the writer's comma
}

}  // namespace hornbill::report
