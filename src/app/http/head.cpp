#include "app/http/head.h"

#include <algorithm>

#include "app/http/syntax.h"

namespace hornbill::http {

Bytes Head::begin(Bytes start_line, std::size_t expected_size) {
    drop_fields();
    wire_.clear();
    derived_.clear();
    wire_.room(std::max(expected_size, start_line.size()));
    wire_.append(start_line);
    start_line_size_ = start_line.size();
    return wire_.view();
}

void Head::derive(Extent extent) {
    derived_.room(extent.size);  // so that appending does not move the source
    derived_.append(view(extent));
}

const Head::Field* Head::field(FieldName name) const {
    if ((key_filter_ & filter_bit(name.key)) == 0) return nullptr;
    for (const Field& each : fields_) {
        if (each.key != name.key) continue;
        const Bytes sent = view(each.name);
        if (sent == name.text || equals_loosely(sent, name.text)) return &each;
    }
    return nullptr;
}

Head::Field* Head::namesake(Bytes name, std::uint32_t key) {
    if ((key_filter_ & filter_bit(key)) == 0) return nullptr;
    for (Field& each : fields_)
        if (each.key == key && equals_nocase(view(each.name), name)) return &each;
    return nullptr;
}

void Head::add(const Field& field) {
    if (fields_.empty()) fields_.reserve(12);
    fields_.push_back(field);
    key_filter_ |= filter_bit(field.key);
}

void Head::join(Field& field, Extent value) {
    const bool is_last = field.value.source == Extent::Source::derived &&
                         field.value.start + field.value.size == derived_.size();
    const std::size_t start = is_last ? field.value.start : derived_.size();
    if (!is_last) derive(field.value);
    derived_.append(", ");
    derive(value);
    field.value = derived_since(start);
}

void Head::drop_fields() {
    fields_.clear();
    key_filter_ = 0;
    wire_.truncate(start_line_size_);
}

}  // namespace hornbill::http
