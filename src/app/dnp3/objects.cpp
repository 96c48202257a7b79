#include "app/dnp3/objects.h"

namespace hornbill::dnp3 {
namespace {

// Codes of ranges and prefixes come in threes, for numbers of 1, 2 and 4 bytes.
std::uint32_t read_sized(Cursor& in, unsigned code) {
    switch (code % 3) {
        case 0: return in.u8();
        case 1: return in.le16();
        default: return in.le32();
    }
}

}  // namespace

bool Object::read_range(Cursor& in) {
    constexpr unsigned all_points = 6, first_count = 7, last_count = 9, free_format = 11;
    const unsigned code = range_code();
    if (code < all_points) {
        const std::array ends{read_sized(in, code), read_sized(in, code)};
        if (in.overrun()) return false;
        start = ends[0];
        stop = ends[1];
        count = stop - start + 1;
    } else if (code >= first_count && code <= last_count) {
        count = read_sized(in, code - first_count);
    } else if (code == free_format) {
        count = in.u8();
    } else if (code != all_points) {
        return false;
    }
    return !in.overrun();
}

const Point* PointReader::next() {
    if (object_.layout == nullptr || has_read_all()) return nullptr;
    if (object_.has_index_prefix() || object_.has_size_prefix()) {
        point_.prefix = read_sized(in_, object_.prefix_code() - 1);
        spare_count_ = 0;
    }
    point_.index = object_.has_index_prefix() ? point_.prefix : object_.start + points_read_;
    Cursor sized{object_.has_size_prefix() ? in_.take(point_.prefix) : Bytes{}};
    if (!read_fields(object_.has_size_prefix() ? sized : in_) || in_.overrun()) return nullptr;
    ++points_read_;
    return &point_;
}

bool PointReader::read_fields(Cursor& in) {
    std::size_t filled = 0;
    std::size_t next_length = 0;
    for (const std::span<const Field> part : *object_.layout)
        for (const Field& field : part) {
            Point::Value& value = values_[filled++] = {&field, 0, {}};
            switch (field.size) {
                case Field::Size::fixed:
                    if (field.kind == Field::Kind::text) {
                        value.bytes = in.take(field.bits / 8U);
                    } else {
                        value.bits = read_bits(in, field.bits);
                    }
                    break;
                case Field::Size::counted:
                    while (values_[next_length].field->kind != Field::Kind::length) ++next_length;
                    value.bytes = in.take(values_[next_length++].bits);
                    break;
                case Field::Size::rest:
                    if (!object_.has_size_prefix()) return false;
                    value.bytes = in.take(in.remaining());
                    break;
                case Field::Size::variation: value.bytes = in.take(object_.variation); break;
            }
        }
    point_.values = std::span{values_}.first(filled);
    return !in.overrun();
}

std::uint64_t PointReader::read_bits(Cursor& in, unsigned count) {
    std::uint64_t value = 0;
    if (count >= 8) {
        for (unsigned shift = 0; shift < count; shift += 8)
            value |= std::uint64_t{in.u8()} << shift;
        return value;
    }
    if (spare_count_ == 0) {
        spare_bits_ = in.u8();
        spare_count_ = 8;
    }
    value = spare_bits_ & ((1U << count) - 1);
    spare_bits_ >>= count;
    spare_count_ -= count;
    return value;
}

}  // namespace hornbill::dnp3
