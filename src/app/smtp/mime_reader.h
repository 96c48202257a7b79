#pragma once

#include "app/common/transfer_encoding.h"
#include "app/smtp/url_finder.h"
#include "codec/base64.h"
#include "codec/digests.h"

namespace hornbill::smtp {

// Reads one mail (RFC 5322, 2045 and 2046) into its delivery: header fields, URLs, and a file for
// each attachment or named part. Nested parts need only a stack of boundaries.
class MimeReader {
public:
    MimeReader(Memory& memory, const Settings& settings);

    void write(Delivery& delivery, Bytes bytes);
    // Unless the mail `is_whole`, its last file stays open.
    void finish(Delivery& delivery, bool is_whole);

private:
    enum class Encoding : std::uint8_t { none, base64, quoted_printable };
    enum class Content : std::uint8_t { text, message, other };

    // The mail itself, or one of its parts.
    struct Part {
        bool in_header = true;
        bool is_attachment = false;
        bool has_file_name = false;  // in its disposition
        bool is_file = false;
        Encoding encoding = Encoding::none;
        Content content = Content::text;
        // The line end before a boundary belongs to it, so each waits for the line that follows.
        Bytes held_line_end{};
        Base64Decoder base64{};
        mime::QuotedPrintableDecoder quoted_printable{};
    };

    // A piece is a line with its end, or a stretch of a long one.
    void read_piece(Delivery& delivery, Bytes piece);
    bool read_boundary(Delivery& delivery, Bytes line);
    void read_header_text(Delivery& delivery, Bytes text, bool starts_line);
    void end_field(Delivery& delivery);
    void read_content_type(Delivery& delivery, Bytes value);
    void read_disposition(Bytes value);
    void publish_top_header(Delivery& delivery);
    void end_header(Delivery& delivery);
    void read_content(Delivery& delivery, Bytes text, Bytes line_end);
    void read_quoted_printable(Delivery& delivery, Bytes text, Bytes line_end);
    void pass_on(Delivery& delivery, Bytes content);
    void end_part(Delivery& delivery);

    const Settings& settings_;
    std::optional<Header> top_header_;  // while it is being read
    Part part_;
    PoolVector<ByteBuffer> boundaries_;  // the outermost first
    ByteBuffer piece_;                   // one that is not all there
    ByteBuffer field_;                   // the current one, unfolded
    ByteBuffer file_name_;
    ByteBuffer decoded_;
    UrlFinder urls_;
    Owned<Digests> body_digest_;
    std::uint64_t line_size_ = 0;  // of the current line, so far
};

}  // namespace hornbill::smtp
