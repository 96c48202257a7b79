#include "app/http/field_reader.h"

#include <utility>

namespace hornbill::http {

namespace {

constexpr std::size_t largest_head = std::size_t{1} << 20U;
constexpr std::uint8_t most_repetitions = 64;  // later ones are only in the raw header
constexpr std::size_t longest_line_padding = 64;

constexpr EventPair field_too_long{"REQUEST_FIELD_TOO_LONG", "RESPONSE_FIELD_TOO_LONG"};
constexpr EventPair missing_colon{"REQUEST_FIELD_MISSING_COLON", "RESPONSE_FIELD_MISSING_COLON"};
constexpr EventPair indented_name{"INVALID_REQUEST_FIELD_FOLDING",
                                  "INVALID_RESPONSE_FIELD_FOLDING"};
constexpr EventPair space_after_name{"REQUEST_INVALID_LWS_AFTER_NAME",
                                     "RESPONSE_INVALID_LWS_AFTER_NAME"};
constexpr EventPair name_not_token{"REQUEST_HEADER_INVALID", "RESPONSE_HEADER_NAME_NOT_TOKEN"};
constexpr EventPair empty_name{"REQUEST_INVALID_EMPTY_NAME", "RESPONSE_INVALID_EMPTY_NAME"};
constexpr EventPair too_many_fields{"REQUEST_TOO_MANY_HEADERS", "RESPONSE_TOO_MANY_HEADERS"};
constexpr EventPair repeated_field{"REQUEST_HEADER_REPETITION", "RESPONSE_HEADER_REPETITION"};
constexpr EventPair conflicting_lengths{"DUPLICATE_CONTENT_LENGTH_FIELD_IN_REQUEST",
                                        "DUPLICATE_CONTENT_LENGTH_FIELD_IN_RESPONSE"};

constexpr bool starts_fold(char c) { return is_blank(c) || c == '\0'; }

struct LineEnd {
    std::size_t size = 0;  // 0 if only later bytes can tell
    bool deformed = false;
};

// Browsers overlook a line of a CR and blanks, where `rest` starts, unless the header ends next.
LineEnd measure_padded_end(Bytes rest) {
    Bytes next = first(rest, longest_line_padding);
    const bool cut_short = next.size() < longest_line_padding;
    std::size_t size = take_while(next, [](char c) { return c == '\r' || is_blank(c); }).size();
    if (consume(next, "\n")) ++size;
    if (cut_short && (next.empty() || next == "\r")) return {};
    if (next.starts_with('\n') || next.starts_with("\r\n")) return {2};
    return {2 + size, true};
}

// `rest` starts with the CR or LF after a field line's text.
LineEnd measure_line_end(Bytes rest, Direction direction) {
    const bool in_response = direction == Direction::to_client;
    if (rest.starts_with("\r\n")) {
        if (!in_response || (rest.size() > 2 && rest[2] != '\r')) return {2};
        if (rest.size() < 4) return {};
        return rest[3] == '\r' || is_blank(rest[3]) ? measure_padded_end(after(rest, 2))
                                                    : LineEnd{2};
    }
    if (rest.starts_with("\n\r\r\n\n") || rest.starts_with("\n\r\r\n\r\n")) return {4, in_response};
    if (rest.starts_with("\n\r\r\n")) return {2};
    if (Bytes{"\n\r\r"}.starts_with(rest) || rest == "\r") return {};
    return {in_response && rest.starts_with("\n\r") ? 2U : 1U};
}

// The digest of a name as it is looked up, which is without its NULs.
std::uint32_t key_of_odd_name(ByteBuffer& scratch, Extent name, const Head& head) {
    const std::size_t start = scratch.size();
    scratch.room(name.size);  // the name may lie in it
    for (const char c : head.view(name))
        if (c != '\0') scratch.append(c);
    const std::uint32_t key = FieldName{after(scratch.view(), start)}.key;
    scratch.truncate(start);
    return key;
}

Bytes unfold(ByteBuffer& out, Bytes lines) {
    const std::size_t start = out.size();
    for (const char c : lines)
        if (!is_line_break(c)) out.append(c);
    return after(out.view(), start);
}

}  // namespace

FieldReader::Result FieldReader::read(Exchange& exchange, Bytes& input) {
    return read_lines(exchange, input, false);
}

void FieldReader::finish(Exchange& exchange, Bytes input) {
    if (read_lines(exchange, input, true) != Result::needs_more) return;
    close_field(exchange);
    exchange.message(direction_).head.append_wire(input);
}

FieldReader::Result FieldReader::read_lines(Exchange& exchange, Bytes& input, bool at_end) {
    Head& head = exchange.message(direction_).head;
    while (!input.empty()) {
        if (!starts_fold(input.front()) && !close_field(exchange)) return Result::failed;
        // The limit is on what has to be buffered: a field that arrives whole may be longer.
        const bool was_buffered = searched_ != 0;
        const std::optional<Line> line = find_line(exchange, input, at_end);
        const std::size_t offset = head.raw_fields().size();
        const std::size_t size = line ? line->size : input.size();
        const bool too_long = open_size_ + size > exchange.settings.longest_line;
        if ((too_long && (was_buffered || !line)) || offset > largest_head) {
            exchange.hit(Limit{"line_length"});
            exchange.raise(field_too_long[direction_]);
            return Result::failed;
        }
        if (!line) break;

        const Bytes text = first(input, line->text_size);
        const bool continues = continues_field(text);
        std::size_t start = offset;
        if (!continues && open_size_ != 0) {
            if (!close_field(exchange)) return Result::failed;
            ++start;  // past what looked like a fold
        }
        head.append_wire(first(input, size));
        input.remove_prefix(size);
        if (text.empty()) return Result::complete;
        if (!continues) open_start_ = static_cast<std::uint32_t>(start);
        open_size_ = static_cast<std::uint32_t>(offset + text.size() - open_start_);
        folded_ = continues;
    }
    return Result::needs_more;
}

// A lone CR ends a line only in a response.
std::optional<FieldReader::Line> FieldReader::find_line(Exchange& exchange, Bytes input,
                                                        bool at_end) {
    const bool in_response = direction_ == Direction::to_client;
    const std::size_t from = std::exchange(searched_, 0);
    std::size_t end = in_response ? find_line_break(input, from) : input.find('\n', from);
    if (end == Bytes::npos) {
        searched_ = static_cast<std::uint32_t>(input.size());
        return std::nullopt;
    }
    if (!in_response && end > 0 && input[end - 1] == '\r') --end;

    const Bytes rest = after(input, end);
    const std::size_t plain_size = rest.starts_with("\r\n") ? 2 : 1;
    if (end == 0 && rest != "\r") return Line{0, plain_size};
    const LineEnd line_end = measure_line_end(rest, direction_);
    if (line_end.deformed) exchange.raise("DEFORMED_EOL");
    if (line_end.size != 0) return Line{end, end + line_end.size};
    if (at_end) return Line{end, end + plain_size};
    searched_ = static_cast<std::uint32_t>(end);
    return std::nullopt;
}

bool FieldReader::continues_field(Bytes text) const {
    if (open_size_ == 0) return false;
    if (direction_ == Direction::to_server) return true;
    // Browsers take an indented `name:` for a new field.
    text.remove_prefix(1);
    take_while(text, is_blank);
    const bool has_name = !take_while(text, is_token).empty();
    take_while(text, is_blank);
    return !has_name || !text.starts_with(':');
}

bool FieldReader::close_field(Exchange& exchange) {
    if (open_size_ == 0) return true;
    Head& head = exchange.message(direction_).head;
    Bytes text = first(after(head.raw_fields(), open_start_), std::exchange(open_size_, 0));
    if (folded_) text = unfold(head.derived(), text);
    const auto source = folded_ ? Extent::Source::derived : Extent::Source::wire;

    Bytes value = text;
    Bytes name = take_while(value, is_token);
    if (!name.empty() && consume(value, ":")) [[likely]] {
        return store(exchange, {head.locate(name, source), head.locate(trim(value), source),
                                FieldName{name}.key});
    }

    const Halves halves = cut(text, ':');
    if (halves.found) {
        check_name(exchange, halves.before);
    } else {
        exchange.raise(missing_colon[direction_]);
    }
    name = halves.found ? trim(halves.before) : first(text, 0);
    Head::Field field{head.locate(name, source),
                      head.locate(trim(halves.found ? halves.after : text), source)};
    field.key = key_of_odd_name(head.derived(), field.name, head);
    return store(exchange, field);
}

void FieldReader::check_name(Exchange& exchange, Bytes name) {
    if (!name.empty() && is_blank(name.front())) exchange.raise(indented_name[direction_]);

    Bytes rest = name;
    take_while(rest, is_blank);
    take_while(rest, is_token);
    const bool spaced = !name.empty() && is_blank(name.back());
    if (!name.empty() && !spaced && rest.empty()) return;
    if (direction_ == Direction::to_client) exchange.raise_for_rules("RESPONSE_HEADER_INVALID");
    // Suricata names only the first such fault.
    if (std::exchange(name_reported_, true)) return;
    const EventPair& fault = spaced ? space_after_name : name_not_token;
    exchange.raise((name.empty() ? empty_name : fault)[direction_]);
}

bool FieldReader::store(Exchange& exchange, const Head::Field& field) {
    Head& head = exchange.message(direction_).head;
    const Bytes name = head.view(field.name);
    Head::Field* const earlier = head.namesake(name, field.key);
    if (earlier == nullptr) [[likely]] {
        if (head.fields().size() > exchange.settings.most_fields) {
            exchange.hit(Limit{"fields"});
            exchange.raise(too_many_fields[direction_]);
            return false;
        }
        head.add(field);
        return true;
    }

    exchange.raise(repeated_field[direction_]);
    if (std::exchange(earlier->repeated, true)) {
        if (repetitions_ == most_repetitions) {
            exchange.hit(Limit{"repeated_fields"});
            return true;
        }
        ++repetitions_;
    }
    if (equals_nocase(name, "Content-Length")) {
        const auto length = parse_content_length(head.view(earlier->value)).value;
        if (!length || length != parse_content_length(head.view(field.value)).value)
            exchange.raise(conflicting_lengths[direction_]);
    } else {
        head.join(*earlier, field.value);
    }
    return true;
}

}  // namespace hornbill::http
