#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/byte_buffer.h"
#include "base/text.h"

namespace hornbill::http {

// A place in a Head. Unlike a view, it stays valid as the head grows.
struct Extent {
    enum class Source : std::uint8_t { absent, wire, derived };

    std::uint32_t start = 0, size = 0;
    Source source = Source::absent;
};

// A field's name, with a digest that settles nearly every comparison.
struct FieldName {
    // `name` has no NUL in it.
    constexpr FieldName(std::string_view name)  // NOLINT(google-explicit-constructor)
        : text{name}, key{static_cast<std::uint8_t>(name.size())} {
        if (name.empty()) return;
        for (const char c : {name.front(), name[name.size() / 2], name.back()})
            key = key << 8U | octet(c) | 0x20U;
    }
    consteval FieldName(const char* name)  // NOLINT(google-explicit-constructor)
        : FieldName{std::string_view{name}} {}

    std::string_view text;
    std::uint32_t key;
};

// The start line, header and trailer of one message: one copy of their bytes, and an index.
class Head {
public:
    // Fields of the same name are one, with their values joined (RFC 9110, 5.3).
    struct Field {
        Extent name, value;
        std::uint32_t key = 0;
        bool repeated = false;
    };

    explicit Head(Memory& memory) : wire_{memory}, derived_{memory}, fields_{&memory} {}

    // Drops what was there. `expected_size` is a guess at the size of the whole head.
    Bytes begin(Bytes start_line, std::size_t expected_size);
    void append_wire(Bytes bytes) { wire_.append(bytes); }
    // All that follows the start line, as it was sent.
    Bytes raw_fields() const { return after(wire_.view(), start_line_size_); }

    // For bytes that were not sent as they are, such as a decoded URI.
    ByteBuffer& derived() { return derived_; }
    Extent derived_since(std::size_t start) const {
        return locate(after(derived_.view(), start), Extent::Source::derived);
    }
    // `part` is a view of this head.
    Extent locate(Bytes part, Extent::Source source = Extent::Source::wire) const {
        return {static_cast<std::uint32_t>(part.data() - bytes_of(source).data()),
                static_cast<std::uint32_t>(part.size()), source};
    }

    Bytes view(Extent extent) const {
        return first(after(bytes_of(extent.source), extent.start), extent.size);
    }
    std::optional<Bytes> operator[](Extent extent) const {
        if (extent.source == Extent::Source::absent) return std::nullopt;
        return view(extent);
    }
    // Appends a part of this head, wherever it lies, to the derived bytes.
    void derive(Extent extent);

    std::span<const Field> fields() const { return fields_; }
    const Field* field(FieldName name) const;
    std::optional<Bytes> value(FieldName name) const {
        const Field* found = field(name);
        return found != nullptr ? std::optional{view(found->value)} : std::nullopt;
    }

    // The field that already has this name, if any.
    Field* namesake(Bytes name, std::uint32_t key);
    void add(const Field& field);
    void join(Field& field, Extent value);
    void drop_fields();

private:
    Bytes bytes_of(Extent::Source source) const {
        return source == Extent::Source::derived ? derived_.view() : wire_.view();
    }
    static constexpr std::uint64_t filter_bit(std::uint32_t key) {
        return std::uint64_t{1} << (key * 0x9e3779b1U >> 26U);
    }

    ByteBuffer wire_, derived_;
    PoolVector<Field> fields_;
    std::uint64_t key_filter_ = 0;  // most names that are not there need no search
    std::size_t start_line_size_ = 0;
};

}  // namespace hornbill::http
