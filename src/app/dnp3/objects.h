// The objects of an application fragment, and their points (IEEE 1815, clause 4.2.2.7).
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "app/dnp3/layouts.h"
#include "base/cursor.h"

namespace hornbill::dnp3 {

struct Object {
    // The range follows these three bytes.
    static Object read_header(Cursor& in) {
        return {.group = in.u8(), .variation = in.u8(), .qualifier = in.u8()};
    }
    // Returns false if it is cut short, or of an unknown kind.
    bool read_range(Cursor& in);

    unsigned prefix_code() const { return qualifier >> 4U & 7U; }
    unsigned range_code() const { return qualifier & 0x0fU; }
    bool has_index_prefix() const { return prefix_code() >= 1 && prefix_code() <= 3; }
    bool has_size_prefix() const { return prefix_code() >= 4 && prefix_code() <= 6; }

    std::uint8_t group, variation, qualifier;
    std::uint32_t start = 0, stop = 0, count = 0;
    const Layout* layout = nullptr;  // null if it has no points that can be read
    Bytes points{};                  // they start here
};

struct Point {
    struct Value {
        const Field* field;
        std::uint64_t bits;
        Bytes bytes;
    };

    std::uint32_t prefix, index;
    std::span<const Value> values;  // until the next point is read
};

class PointReader {
public:
    explicit PointReader(const Object& object) : object_{object}, in_{object.points} {}

    // Null after the last, and for one that is cut short.
    const Point* next();

    bool has_read_all() const { return points_read_ == object_.count; }
    Bytes rest() const { return in_.rest(); }

private:
    bool read_fields(Cursor& in);
    std::uint64_t read_bits(Cursor& in, unsigned count);

    const Object& object_;
    Cursor in_;
    std::uint32_t points_read_ = 0;
    unsigned spare_bits_ = 0, spare_count_ = 0;  // of the last byte
    std::array<Point::Value, most_fields> values_{};
    Point point_{};
};

}  // namespace hornbill::dnp3
