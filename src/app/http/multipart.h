#pragma once

#include "app/http/exchange.h"

namespace hornbill::http {

// Finds the uploaded files in a multipart request body (RFC 2046, 5.1 and RFC 7578).
class MultipartReader {
public:
    explicit MultipartReader(Memory& memory)
        : delimiter_{memory, "\r\n--"}, unread_{memory}, disposition_{memory} {}

    // Null unless the request's Content-Type names a boundary.
    static Owned<MultipartReader> make(Memory& memory, Exchange& exchange);

    void write(Exchange& exchange, Bytes bytes);

private:
    enum class Place : std::uint8_t {
        between_parts,
        in_long_line,  // between parts, in a line that is not a boundary
        header,
        before_content,
        content,
    };

    // These take what they can off the front of `input`, and return whether to go on.
    bool step(Exchange& exchange, Bytes& input);
    bool read_line(Exchange& exchange, Bytes& input);
    bool start_content(Exchange& exchange, Bytes& input);
    bool read_content(Exchange& exchange, Bytes& input);

    void read_field(Exchange& exchange, Bytes line);
    void open_upload(Exchange& exchange);
    void end_part(Exchange& exchange);
    Bytes boundary() const { return after(delimiter_.view(), 2); }

    ByteBuffer delimiter_;
    ByteBuffer unread_;       // part of a line or of the delimiter
    ByteBuffer disposition_;  // the field of this part, unfolded
    Place place_ = Place::between_parts;
    bool in_disposition_ = false;
};

}  // namespace hornbill::http
