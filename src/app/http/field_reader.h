#pragma once

#include <cstdint>

#include "app/http/exchange.h"

namespace hornbill::http {

// Reads one header or trailer section into a message's head.
class FieldReader {
public:
    enum class Result : std::uint8_t { complete, needs_more, failed };

    explicit FieldReader(Direction direction) : direction_{direction} {}

    // Takes whole lines off the front of `input`. What it leaves must be offered again.
    Result read(Exchange& exchange, Bytes& input);
    // No more will come. A last line without an end is left out.
    void finish(Exchange& exchange, Bytes input);
    // The bytes that were left will not be offered again.
    void forget_input() { searched_ = 0; }

private:
    struct Line {
        std::size_t text_size, size;  // without and with its end
    };

    Result read_lines(Exchange& exchange, Bytes& input, bool at_end);
    std::optional<Line> find_line(Exchange& exchange, Bytes input, bool at_end);
    bool continues_field(Bytes text) const;
    bool close_field(Exchange& exchange);
    void check_name(Exchange& exchange, Bytes name);
    bool store(Exchange& exchange, const Head::Field& field);

    // A field stays open until the next line shows that it is not folded (RFC 9112, 5.2).
    std::uint32_t open_start_ = 0, open_size_ = 0;  // in the head's raw fields
    std::uint32_t searched_ = 0;                    // of the input that was left
    std::uint8_t repetitions_ = 0;
    bool folded_ = false;
    bool name_reported_ = false;
    Direction direction_;
};

}  // namespace hornbill::http
