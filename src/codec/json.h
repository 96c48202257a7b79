#pragma once

#include <cstdint>

#include "base/address.h"
#include "base/byte_buffer.h"
#include "base/encoding.h"
#include "codec/base64.h"

namespace hornbill {

// Appends compact JSON to a buffer. Whatever bytes it is given, it writes valid UTF-8 without
// control characters: in a string that is not UTF-8, each byte over 127 becomes the text \xNN.
//
// Each call takes a key inside an object, and none inside an array. Every value is followed by a
// comma, which closing its container takes back, so the writer keeps no state.
class JsonWriter {
public:
    // A literal that needs no escaping. For any other, call `key` and then write a bare value.
    struct Key {
        // NOLINTNEXTLINE(google-explicit-constructor)
        consteval Key(const char* literal) : text{literal} {}
        std::string_view text;
    };

    explicit JsonWriter(ByteBuffer& out) : out_{out} {}

    void open() { out_.append('{'); }
    void close() { end_container('}'); }
    void open_array() { out_.append('['); }
    void close_array() { end_container(']'); }
    // Closes the outermost object, and ends the line.
    void close_line() {
        close();
        out_.writable().back() = '\n';
    }

    void key(Bytes name) {
        text(name);
        out_.writable().back() = ':';
    }

    void text(Bytes value);
    // Printable ASCII and line ends stay; every other byte becomes a dot.
    void dotted(Bytes value);
    void number(std::uint64_t value) {
        append_decimal(out_, value);
        out_.append(',');
    }
    // `json` is one value, or members with commas between them.
    void raw(std::string_view json) {
        out_.append(json);
        out_.append(',');
    }
    // A string that `write` appends to the buffer, and that is known to need no escaping.
    template <typename Write>
    void plain(Write write) {
        out_.append('"');
        write(out_);
        out_.append("\",");
    }

    // Forced inline, so that the key is copied by a few stores of known size.
    [[gnu::always_inline]] void open(Key name) { put(name).open(); }
    [[gnu::always_inline]] void open_array(Key name) { put(name).open_array(); }
    [[gnu::always_inline]] void text(Key name, Bytes value) { put(name).text(value); }
    [[gnu::always_inline]] void number(Key name, std::uint64_t value) { put(name).number(value); }
    [[gnu::always_inline]] void raw(Key name, std::string_view json) { put(name).raw(json); }
    [[gnu::always_inline]] void flag(Key name, bool value) {
        put(name).out_.append(value ? Bytes{"true,"} : Bytes{"false,"});
    }
    template <typename Write>
    [[gnu::always_inline]] void plain(Key name, Write write) {
        put(name).plain(write);
    }
    [[gnu::always_inline]] void address(Key name, const Address& value) {
        plain(name, [&](ByteBuffer& out) { append_address(out, value); });
    }
    void hex(Key name, Bytes value, char separator = '\0') {
        plain(name, [&](ByteBuffer& out) { append_hex(out, value, separator); });
    }
    void base64(Key name, Bytes value) {
        plain(name, [&](ByteBuffer& out) { append_base64(out, value); });
    }
    void dotted(Key name, Bytes value) { put(name).dotted(value); }

    // To take back what turns out to be unwanted, such as an array that stays empty.
    std::size_t mark() const { return out_.size(); }
    void rewind(std::size_t mark) { out_.truncate(mark); }

private:
    [[gnu::always_inline]] JsonWriter& put(Key name) {
        const std::size_t size = name.text.size();
        const std::span<char> room = out_.room(size + 3);
        room[0] = '"';
        std::memcpy(&room[1], name.text.data(), size);
        room[size + 1] = '"';
        room[size + 2] = ':';
        out_.commit(size + 3);
        return *this;
    }

    void end_container(char bracket) {
        if (out_.view().back() == ',') out_.truncate(out_.size() - 1);
        out_.append(bracket);
        out_.append(',');
    }

    ByteBuffer& out_;
};

}  // namespace hornbill
