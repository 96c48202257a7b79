#include "app/http/multipart.h"

#include "app/common/mime_parameter.h"
#include "app/http/files.h"

namespace hornbill::http {

namespace {

constexpr std::size_t longest_boundary = 255;
constexpr std::size_t longest_part_line = 4096;
constexpr std::size_t longest_disposition = 4 * longest_part_line;
constexpr std::size_t most_uploads = 1024;

// Where the delimiter starts, or may start once more bytes have come, or else the end.
std::size_t find_delimiter(Bytes input, Bytes delimiter) {
    for (std::size_t at = input.find('\r'); at != Bytes::npos; at = input.find('\r', at + 1))
        if (delimiter.starts_with(first(after(input, at), delimiter.size()))) return at;
    return input.size();
}

}  // namespace

Owned<MultipartReader> MultipartReader::make(Memory& memory, Exchange& exchange) {
    const Bytes parameters =
        cut(exchange.request.head.value("Content-Type").value_or(""), ';').after;
    if (parameters.empty()) return nullptr;
    auto reader = make_owned<MultipartReader>(memory, memory);
    if (!mime::append_parameter(reader->delimiter_, parameters, "boundary",
                                mime::Backslashes::dropped))
        return nullptr;
    if (reader->boundary().size() <= longest_boundary + 2) return reader;
    exchange.hit(Limit{"uploads"});
    return nullptr;
}

void MultipartReader::write(Exchange& exchange, Bytes bytes) {
    const bool joined = !unread_.empty();
    if (joined) {
        unread_.append(bytes);
        const bool awaits_line = place_ == Place::between_parts || place_ == Place::header;
        if (awaits_line && unread_.size() <= longest_part_line && bytes.find('\n') == Bytes::npos)
            return;
        bytes = unread_.view();
    }
    while (!bytes.empty() && step(exchange, bytes)) {
    }
    if (joined) {
        unread_.drop_front(unread_.size() - bytes.size());
    } else {
        unread_.append(bytes);
    }
}

bool MultipartReader::step(Exchange& exchange, Bytes& input) {
    if (place_ == Place::content) return read_content(exchange, input);
    if (place_ == Place::before_content) return start_content(exchange, input);
    return read_line(exchange, input);
}

bool MultipartReader::read_line(Exchange& exchange, Bytes& input) {
    const Halves halves = cut(first(input, longest_part_line + 1), '\n');
    if (!halves.found && input.size() <= longest_part_line) return false;
    Bytes line = without_line_end(halves.before);
    input = after(input, halves.before.size() + (halves.found ? 1 : 0));

    if (place_ == Place::header) {
        // The rest of a line that is too long is read as further lines, which have no colon.
        if (line.empty()) {
            open_upload(exchange);
            in_disposition_ = false;
            place_ = Place::before_content;
        } else {
            read_field(exchange, line);
        }
    } else if (place_ == Place::between_parts && consume(line, boundary()) && line != "--") {
        place_ = Place::header;
    } else {
        place_ = halves.found ? Place::between_parts : Place::in_long_line;
    }
    return true;
}

void MultipartReader::read_field(Exchange& exchange, Bytes line) {
    const bool is_folded = is_blank(line.front());
    if (!is_folded) {
        const Halves field = cut(line, ':');
        in_disposition_ = equals_nocase(field.before, "Content-Disposition");
        if (trim(field.after).empty()) exchange.raise("MULTIPART_INVALID_HEADER");
        if (in_disposition_) open_upload(exchange);  // of two, the first that has a name counts
        line = field.after;
    }
    if (in_disposition_)
        disposition_.append(first(line, longest_disposition - disposition_.size()));
}

void MultipartReader::open_upload(Exchange& exchange) {
    const ByteBuffer disposition = std::move(disposition_);
    if (current_file(exchange, Direction::to_server) != nullptr) return;
    ByteBuffer name{disposition.memory()};
    mime::append_file_name(name, disposition.view(), "filename", mime::Backslashes::dropped);
    if (name.empty()) return;
    if (exchange.files.size() < most_uploads) {
        open_file(exchange, Direction::to_server, name.view());
    } else {
        exchange.hit(Limit{"uploads"});
        exchange.raise("MULTIPART_GENERIC_ERROR");
    }
}

// A boundary straight after the header lacks the line end that belongs to the delimiter.
bool MultipartReader::start_content(Exchange& exchange, Bytes& input) {
    if (input.starts_with(boundary())) {
        if (current_file(exchange, Direction::to_server) != nullptr)
            exchange.raise("MULTIPART_NO_FILEDATA");
        end_part(exchange);
        return true;
    }
    if (boundary().starts_with(input)) return false;
    place_ = Place::content;
    return true;
}

bool MultipartReader::read_content(Exchange& exchange, Bytes& input) {
    const std::size_t size = find_delimiter(input, delimiter_.view());
    if (File* const file = current_file(exchange, Direction::to_server))
        file->append(first(input, size));
    input.remove_prefix(size);
    if (input.size() < delimiter_.size()) return false;
    input.remove_prefix(2);
    end_part(exchange);
    return true;
}

void MultipartReader::end_part(Exchange& exchange) {
    if (File* const file = current_file(exchange, Direction::to_server)) file->close();
    place_ = Place::between_parts;
}

}  // namespace hornbill::http
