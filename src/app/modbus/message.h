#pragma once

#include <cstdint>
#include <optional>

#include "app/modbus/codes.h"
#include "base/cursor.h"
#include "base/direction.h"

namespace hornbill::modbus {

// The start of the MBAP header (Modbus Messaging on TCP/IP, section 3.1.3).
struct Header {
    static constexpr std::size_t size = 6;

    static Header read(Cursor& in) {
        return {.transaction_id = in.be16(), .protocol_id = in.be16(), .length = in.be16()};
    }
    bool has_valid_length() const { return length >= 2 && length <= 254; }

    std::uint16_t transaction_id, protocol_id, length;
};

// Of a function code without the bit for exceptions.
unsigned category_of(unsigned code);

// Coils or registers in a row. Addresses on the wire count from 0.
struct Span {
    bool operator==(const Span&) const = default;

    std::uint16_t address, quantity;
};

struct Message {
    // What the bytes after the function code have been read as.
    enum class Form : std::uint8_t {
        nothing,
        bytes,           // `data`
        exception,       // `subcode`
        diagnostic,      // `subcode`, `data`
        interface,       // `subcode`, `data`
        read_request,    // `read`
        read_response,   // `data`
        write_word,      // `written`, `word`: a single value, or the quantity in a response
        write_mask,      // `written`, `word`, `or_mask`
        write_multiple,  // `written`, `data`; `read` too if the function does both
    };

    // `wire` is a whole message, or only the header if its length is invalid. `data` is a view of
    // it.
    Message(Bytes wire, Direction direction);

    Function function() const { return Function{static_cast<std::uint8_t>(code & 0x7fU)}; }
    bool has_exception_bit() const { return (code & 0x80U) != 0; }
    unsigned access() const;
    unsigned category() const;

    bool answers(const Message& request) const;
    // Whether a response that answers this request also fits its numbers.
    bool agrees_with(const Message& request) const;
    // A coil's is 0 or 1.
    std::optional<std::uint16_t> value_written_to(std::uint32_t address) const;

    Header header{};
    std::uint8_t unit = 0, code = 0;
    Form form = Form::nothing;
    std::uint16_t subcode = 0, word = 0, or_mask = 0;
    std::optional<Span> read, written;
    Bytes data;
    unsigned faults = 0;

private:
    void read_request(Cursor& in);
    void read_response(Cursor& in);
    void read_subcode(Cursor& in);
    void read_exception(Cursor& in);
    void read_write(Cursor& in, Direction direction);
    void check_diagnostic();
    void check(bool holds, unsigned otherwise) { faults |= holds ? 0 : otherwise; }
    bool is_of_bits() const { return (access() & (access::discretes | access::coils)) != 0; }
    std::size_t most_items() const { return is_of_bits() ? 2000 : 125; }
    std::size_t size_of(std::size_t items) const {
        return is_of_bits() ? (items + 7) / 8 : items * 2;
    }
};

}  // namespace hornbill::modbus
