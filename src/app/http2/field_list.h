#pragma once

#include <optional>
#include <span>

#include "base/byte_buffer.h"

namespace hornbill::http2 {

// The header and trailer fields of one message in their order, and what else their blocks held.
class FieldList {
public:
    struct Field {
        Bytes name, value;
    };

    struct Remark {
        enum class Kind : std::uint8_t {
            size_update,
            zero_index,
            unknown_index,
            overflow,
            garbled
        };

        Kind kind;
        std::uint32_t position;  // of the field that follows it
        std::uint64_t table_size;
    };

    // What an entry weighs besides its bytes (RFC 7541, section 4.1).
    static constexpr std::size_t overhead = 32;

    explicit FieldList(Memory& memory) : bytes_{memory}, places_{&memory}, remarks_{&memory} {}

    void add(Bytes name, Bytes value) {
        places_.push_back({static_cast<std::uint32_t>(bytes_.size()),
                           static_cast<std::uint32_t>(name.size()),
                           static_cast<std::uint32_t>(value.size())});
        bytes_.append(name);
        bytes_.append(value);
    }
    void remark(Remark::Kind kind, std::uint64_t table_size = 0) {
        remarks_.push_back({kind, static_cast<std::uint32_t>(size()), table_size});
    }

    std::size_t size() const { return places_.size(); }
    std::size_t weight() const { return bytes_.size() + (overhead * (size() + remarks_.size())); }
    Field operator[](std::size_t index) const {
        const Place& place = places_[index];
        const Bytes rest = after(bytes_.view(), place.start);
        return {first(rest, place.name_size),
                first(after(rest, place.name_size), place.value_size)};
    }
    std::span<const Remark> remarks() const { return remarks_; }

    template <typename Visit>
    void for_each(Visit visit, std::size_t from = 0) const {
        for (std::size_t index = from; index < size(); ++index) visit((*this)[index]);
    }

    // Names are in lower case (RFC 9113, section 8.2), and are compared as they are.
    std::optional<Bytes> first_value(Bytes name) const {
        for (std::size_t index = 0; index < size(); ++index)
            if (const Field field = (*this)[index]; field.name == name) return field.value;
        return std::nullopt;
    }
    // Repeated fields are joined in `scratch`, which is empty.
    std::optional<Bytes> joined_value(Bytes name, ByteBuffer& scratch) const {
        std::optional<Bytes> value;
        for_each([&](const Field& field) {
            if (field.name != name) return;
            if (value && scratch.empty()) scratch.append(*value);
            if (value) {
                scratch.append(", ");
                scratch.append(field.value);
            }
            value = value ? scratch.view() : field.value;
        });
        return value;
    }

private:
    struct Place {
        std::uint32_t start, name_size, value_size;
    };

    ByteBuffer bytes_;
    PoolVector<Place> places_;
    PoolVector<Remark> remarks_;
};

}  // namespace hornbill::http2
