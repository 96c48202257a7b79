#include "app/smtp/mime_reader.h"

#include "app/common/mime_parameter.h"
#include "app/http/syntax.h"

namespace hornbill::smtp {
namespace {

// More than these is an event.
constexpr std::size_t longest_mail_line = 998;    // RFC 5322, 2.1.1
constexpr std::size_t longest_encoded_line = 76;  // RFC 2045, 6.7 and 6.8
constexpr std::size_t longest_field_name = 75;
constexpr std::size_t longest_boundary = 254;
// More than these is also left out.
constexpr std::size_t longest_file_name = 255;
constexpr std::size_t longest_field = std::size_t{32} * 1024;
constexpr std::size_t most_boundaries = 32;
constexpr std::size_t most_files = 1024;

constexpr std::size_t longest_piece = 4096;

// A literal, which outlives the piece.
Bytes line_end_of(Bytes piece) {
    if (piece.ends_with("\r\n")) return "\r\n";
    return piece.ends_with('\n') ? "\n" : "";
}

Bytes without_leading_space(Bytes text) {
    http::take_while(text, is_space);
    return text;
}

}  // namespace

MimeReader::MimeReader(Memory& memory, const Settings& settings)
    : settings_{settings},
      top_header_{std::in_place, memory},
      boundaries_{&memory},
      piece_{memory},
      field_{memory},
      file_name_{memory},
      decoded_{memory},
      urls_{memory, settings} {}

void MimeReader::write(Delivery& delivery, Bytes bytes) {
    while (!bytes.empty()) {
        Bytes part = first(bytes, longest_piece - piece_.size());
        const std::size_t end = part.find('\n');
        if (end != Bytes::npos) part = first(part, end + 1);
        bytes = after(bytes, part.size());
        if (end != Bytes::npos && piece_.empty()) {
            read_piece(delivery, part);
            continue;
        }
        piece_.append(part);
        if (end == Bytes::npos && piece_.size() < longest_piece) continue;
        // A CR may be the start of the line's end.
        const std::size_t size = piece_.size() - (part.ends_with('\r') ? 1 : 0);
        read_piece(delivery, first(piece_.view(), size));
        piece_.drop_front(size);
    }
}

void MimeReader::finish(Delivery& delivery, bool is_whole) {
    if (!piece_.empty()) read_piece(delivery, piece_.view());
    piece_.clear();
    end_field(delivery);
    publish_top_header(delivery);
    if (!is_whole) {
        urls_.finish(delivery);
        return;
    }
    end_part(delivery);
    if (body_digest_) {
        body_digest_->finish();
        delivery.mail->body_md5 = body_digest_->md5;
    }
}

void MimeReader::read_piece(Delivery& delivery, Bytes piece) {
    if (settings_.body_md5 && !top_header_) {
        if (!body_digest_)
            body_digest_ = make_owned<Digests>(piece_.memory(), DigestKinds{.md5 = true});
        body_digest_->add(piece);
    }
    const Bytes line_end = line_end_of(piece);
    const Bytes text = first(piece, piece.size() - line_end.size());
    const bool starts_line = line_size_ == 0;
    line_size_ += text.size();
    if (line_size_ > longest_mail_line) delivery.raise("MIME_LONG_LINE");

    if (!starts_line || !read_boundary(delivery, text)) {
        if (part_.in_header) {
            read_header_text(delivery, text, starts_line);
        } else if (part_.is_file || part_.content == Content::text) {
            read_content(delivery, text, line_end);
        }
    }
    if (!line_end.empty()) line_size_ = 0;
}

// A line need only start with the boundary (RFC 2046, 5.1.1), so the longest that fits is meant.
bool MimeReader::read_boundary(Delivery& delivery, Bytes line) {
    if (!consume(line, "--")) return false;
    if (part_.in_header) end_field(delivery);
    std::size_t depth = 0;
    std::size_t size = 0;
    for (std::size_t at = 0; at < boundaries_.size(); ++at) {
        if (boundaries_[at].size() < size || !line.starts_with(boundaries_[at].view())) continue;
        depth = at + 1;
        size = boundaries_[at].size();
    }
    if (depth == 0) return false;
    end_part(delivery);
    delivery.mail->part_fields.clear();
    const bool is_last = after(line, size).starts_with("--");
    boundaries_.resize(is_last ? depth - 1 : depth);
    return true;
}

void MimeReader::read_header_text(Delivery& delivery, Bytes text, bool starts_line) {
    if (starts_line && text.empty()) {
        end_header(delivery);
        return;
    }
    if (starts_line && http::is_blank(text.front())) {
        text.remove_prefix(1);  // Suricata unfolds so, and rules are written for that
    } else if (starts_line) {
        end_field(delivery);
        const Halves field = cut(text, ':');
        if (field.found && field.before.size() > longest_field_name)
            delivery.raise("MIME_LONG_HEADER_NAME");
        if (without_leading_space(field.after).size() > settings_.long_header_value)
            delivery.raise("MIME_LONG_HEADER_VALUE");
    }
    const std::size_t room = longest_field - field_.size();
    if (text.size() > room) {
        delivery.raise("TRUNCATED_LINE");
        delivery.hit(Limit{"line_length"});
    }
    field_.append(first(text, room));
}

void MimeReader::end_field(Delivery& delivery) {
    const Halves field = cut(field_.view(), ':');
    const Bytes name = trim(field.before);
    const Bytes value = without_leading_space(field.after);
    if (settings_.keeps_all_fields && field.found)
        delivery.add_to(top_header_ ? delivery.mail->fields : delivery.mail->part_fields,
                        field_.view());
    if (equals_nocase(name, "content-type")) {
        read_content_type(delivery, value);
    } else if (equals_nocase(name, "content-disposition")) {
        read_disposition(value);
    } else if (equals_nocase(name, "content-transfer-encoding")) {
        if (starts_with_nocase(value, "base64")) part_.encoding = Encoding::base64;
        if (starts_with_nocase(value, "quoted-printable"))
            part_.encoding = Encoding::quoted_printable;
    } else if (top_header_ && field.found) {
        for (std::size_t known = 0; known < field_names.size(); ++known)
            if (equals_nocase(name, field_names[known])) top_header_->set_field(known, value);
        if (equals_nocase(name, "received")) delivery.add_to(top_header_->received, value);
    }
    field_.clear();
}

void MimeReader::read_content_type(Delivery& delivery, Bytes value) {
    if (file_name_.empty()) mime::append_file_name(file_name_, value, "name");
    const Bytes type = trim(cut(value, ';').before);
    const bool is_text = equals_nocase(type, "text/plain") || equals_nocase(type, "text/html");
    part_.content = is_text ? Content::text : Content::other;
    if (starts_with_nocase(type, "message/")) part_.content = Content::message;

    ByteBuffer boundary{field_.memory()};
    if (!mime::append_parameter(boundary, value, "boundary")) return;
    if (boundary.size() > longest_boundary) delivery.raise("MIME_LONG_BOUNDARY");
    boundary.truncate(longest_mail_line);
    if (boundaries_.size() < most_boundaries) {
        boundaries_.push_back(std::move(boundary));
    } else {
        delivery.hit(Limit{"mime_parts"});
        delivery.raise("MIME_PARSE_FAILED");
    }
}

// Its name goes before that in Content-Type, as in mail programs (RFC 2183, 2.3).
void MimeReader::read_disposition(Bytes value) {
    part_.is_attachment = part_.is_attachment || starts_with_nocase(value, "attachment");
    ByteBuffer name{file_name_.memory()};
    mime::append_file_name(name, value, "filename");
    if (!name.empty() && !std::exchange(part_.has_file_name, true)) file_name_ = std::move(name);
}

void MimeReader::publish_top_header(Delivery& delivery) {
    if (top_header_) delivery.mail->header = std::move(*top_header_);
    top_header_.reset();
}

void MimeReader::end_header(Delivery& delivery) {
    end_field(delivery);
    publish_top_header(delivery);
    if (file_name_.size() > longest_file_name) {
        delivery.raise("MIME_LONG_FILENAME");
        delivery.hit(CommonLimit{"file_name_length"});
    }
    file_name_.truncate(longest_file_name);
    if (!file_name_.empty()) delivery.add_to(delivery.mail->attachments, file_name_.view());
    if (part_.content == Content::message && part_.encoding != Encoding::base64) {
        end_part(delivery);  // the header of the enclosed mail follows
        return;
    }
    part_.in_header = false;
    if (file_name_.empty() && !part_.is_attachment) return;
    part_.is_file = delivery.holder_of_files().files.size() < most_files;
    if (part_.is_file) {
        delivery.holder_of_files().open_file(
            delivery.fetcher != nullptr ? Direction::to_client : Direction::to_server,
            file_name_.view(), settings_.files);
    } else {
        delivery.hit(Limit{"mime_parts"});
        delivery.raise("MIME_PARSE_FAILED");
    }
}

void MimeReader::read_content(Delivery& delivery, Bytes text, Bytes line_end) {
    decoded_.clear();
    if (part_.encoding == Encoding::none) {
        pass_on(delivery, std::exchange(part_.held_line_end, line_end));
        pass_on(delivery, text);
    } else if (part_.encoding == Encoding::base64) {
        if (!settings_.decode_base64) return;
        if (line_size_ > longest_encoded_line) delivery.raise("MIME_LONG_ENC_LINE");
        if (!part_.base64.decode(text, decoded_)) delivery.raise("MIME_INVALID_BASE64");
    } else if (settings_.decode_quoted_printable) {
        read_quoted_printable(delivery, text, line_end);
    }
    pass_on(delivery, decoded_.view());
}

// As in Suricata, whose hashes must be ours, only an empty line's end is held back; unless the
// file has to be the true one.
void MimeReader::read_quoted_printable(Delivery& delivery, Bytes text, Bytes line_end) {
    mime::QuotedPrintableDecoder& decoder = part_.quoted_printable;
    decoded_.append(std::exchange(part_.held_line_end, {}));
    bool sound = decoder.decode(text, decoded_);
    if (line_size_ == 0) {
        part_.held_line_end = line_end;
    } else if (!line_end.empty()) {
        const bool is_soft = decoder.at_soft_break();
        sound = decoder.end_line(decoded_) && sound;
        if (!is_soft && settings_.files.needs.whole) {
            part_.held_line_end = line_end;
        } else if (!is_soft) {
            decoded_.append(line_end);
        }
    }
    if (!part_.is_file) return;
    if (line_size_ > longest_encoded_line) delivery.raise("MIME_LONG_ENC_LINE");
    if (!sound) delivery.raise("MIME_INVALID_QP");
}

void MimeReader::pass_on(Delivery& delivery, Bytes content) {
    if (content.empty()) return;
    urls_.write(delivery, content);
    if (part_.is_file) delivery.holder_of_files().files.back()->append(content);
}

void MimeReader::end_part(Delivery& delivery) {
    decoded_.clear();
    part_.base64.finish(decoded_);
    pass_on(delivery, decoded_.view());
    urls_.finish(delivery);
    if (part_.is_file) delivery.holder_of_files().files.back()->close();
    part_ = {};
    file_name_.clear();
}

}  // namespace hornbill::smtp
