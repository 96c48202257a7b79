#include "app/http/message_reader.h"

#include <algorithm>

#include "app/http/files.h"

namespace hornbill::http {

namespace {

constexpr std::size_t typical_head_size = 768;
constexpr std::uint64_t largest_chunk = INT32_MAX;
constexpr std::uint32_t most_warnings = 512;

constexpr EventPair line_too_long{"REQUEST_FIELD_TOO_LONG", "RESPONSE_FIELD_TOO_LONG"};
constexpr EventPair bad_chunk_size{"INVALID_REQUEST_CHUNK_LEN", "INVALID_RESPONSE_CHUNK_LEN"};
constexpr EventPair chunk_extension{"REQUEST_CHUNK_EXTENSION", "RESPONSE_CHUNK_EXTENSION"};

constexpr PerDirection<Named<frame_names>> message_frame{"request", "response"};

constexpr bool is_hex_digit(char c) { return hex_value(c).has_value(); }

}  // namespace

Parsed MessageReader::parse(Conversation& conversation, Bytes bytes) {
    Pass pass = start_pass(conversation, bytes);
    if (!run(pass)) return Parsed::failure();
    const std::size_t held = pass.input.size();
    copy_unfinished_line(pass, held != bytes.size());
    const bool awaits_bytes = held != 0 && step_ != Step::await_tunnel;
    return {.used = bytes.size() - held, .needed = awaits_bytes ? held + 1 : 0};
}

void MessageReader::finish(Conversation& conversation, Bytes unused) {
    Pass pass = start_pass(conversation, unused);
    if (conversation.cut_short) {
        if (pass.exchange != nullptr) body_.abandon(*pass.exchange);
        return;
    }
    pass.at_end = true;
    run(pass);
}

void MessageReader::skip_gap(Conversation& conversation, std::uint64_t size) {
    Pass pass = start_pass(conversation, {});
    searched_ = 0;
    fields_.forget_input();
    if (!session_.tunnelled) read_unfinished_line(pass);
    position_ += size;
    if (session_.tunnelled || step_ == Step::discard) return;

    if (step_ == Step::endless_body) {
        skip_body(pass, size);
        return;
    }
    if (step_ == Step::counted_body) {
        remaining_ -= skip_body(pass, std::min(size, remaining_));
        if (remaining_ != 0) return;
        step_ = Step::aftermath;
    } else if (step_ == Step::chunk && size <= remaining_) {
        remaining_ -= skip_body(pass, size);
    } else if (step_ >= Step::chunk_size && step_ <= Step::lost_chunks) {
        skip_body(pass, step_ == Step::chunk ? remaining_ : 0);
        step_ = Step::lost_chunks;
    }
    if (step_ == Step::aftermath) end_message(pass);
    // Anywhere else the framing is in doubt. Reading on finds the next message sooner or later.
    Exchange* const exchange = step_ == Step::idle ? exchange_for_gap(conversation) : pass.exchange;
    if (exchange != nullptr) exchange->raise("INVALID_GAP");
}

std::uint64_t MessageReader::skip_body(Pass& pass, std::uint64_t size) {
    if (!body_.is_decoding()) pass.exchange->message(direction_).body_size += size;
    body_.skip(pass.conversation.memory(), *pass.exchange, size);
    return size;
}

void MessageReader::copy_unfinished_line(const Pass& pass, bool is_new) {
    const bool in_line = step_ == Step::header || step_ == Step::trailer ||
                         (step_ == Step::start_line && direction_ == Direction::to_client);
    if (is_new || !in_line) unfinished_line_.release();
    if (in_line) unfinished_line_.append(after(pass.input, unfinished_line_.size()));
}

// The start of a field or a status line is better to inspect than none of it.
void MessageReader::read_unfinished_line(Pass& pass) {
    ByteBuffer line = std::move(unfinished_line_);
    line.truncate(without_line_end(line.view()).size());
    if (line.empty() || pass.exchange == nullptr) return;
    line.append("\r\n");
    if (step_ != Step::start_line) {
        fields_.finish(*pass.exchange, line.view());
    } else if (starts_like_status_line(line.view())) {
        const std::uint64_t position = position_;
        pass.input = line.view();
        read_start_line(pass);
        pass.input = {};
        position_ = position;
    }
}

MessageReader::Pass MessageReader::start_pass(Conversation& conversation, Bytes input) {
    session_.decoding.input_of_call = input.size();
    session_.decoding.held_of_call = 0;
    Pass pass{conversation, input, nullptr};
    if (step_ == Step::idle || step_ == Step::discard) return pass;
    pass.exchange = conversation.find<Exchange>(exchange_id_);
    if (pass.exchange == nullptr) {  // the engine gave up waiting for this direction
        body_ = BodyWriter{direction_, session_.ranges};
        step_ = Step::idle;
    } else if (step_ == Step::counted_body && direction_ == Direction::to_server &&
               session_.refused_body == exchange_id_) {
        step_ = Step::aftermath;
    }
    return pass;
}

bool MessageReader::run(Pass& pass) {
    Outcome outcome = Outcome::go_on;
    while (outcome == Outcome::go_on && !pass.conversation.requests.switch_protocol) {
        if (session_.tunnelled && !pass.input.empty()) use(pass, pass.input.size());
        if (session_.tunnelled && !pass.at_end) break;
        outcome = take_step(pass);
        if (outcome == Outcome::fail) outcome = give_up(pass);
    }
    return outcome != Outcome::fail;
}

MessageReader::Outcome MessageReader::take_step(Pass& pass) {
    switch (step_) {
        case Step::idle: return start_message(pass);
        case Step::start_line: return read_start_line(pass);
        case Step::header:
        case Step::trailer: return read_fields(pass);
        case Step::counted_body:
        case Step::endless_body:
        case Step::chunk: return read_body(pass);
        case Step::chunk_size: return read_chunk_size(pass);
        case Step::chunk_end: return read_chunk_end(pass);
        case Step::lost_chunks: return read_lost_chunks(pass);
        case Step::aftermath:
        case Step::await_tunnel: return read_aftermath(pass);
        case Step::discard: break;
    }
    use(pass, pass.input.size());
    return Outcome::wait;
}

MessageReader::Outcome MessageReader::start_message(Pass& pass) {
    if (pass.input.empty()) return Outcome::wait;
    pass.exchange = begin_message(pass.conversation);
    if (pass.exchange == nullptr) return Outcome::fail;
    exchange_id_ = pass.exchange->id;
    pass.conversation.frames.begin(message_frame[direction_], pass.input, {}, exchange_id_);
    fields_ = FieldReader{direction_};
    unfinished_line_ = ByteBuffer{pass.conversation.memory()};
    pass.exchange->advance(direction_, stage::line);
    pass.conversation.requests.look_back[direction_] =
        session_.settings.bodies[direction_].file.content.minimal_inspect_size;
    step_ = Step::start_line;
    return Outcome::go_on;
}

Exchange* MessageReader::open_exchange(Conversation& conversation) const {
    if (conversation.transactions.size() < session_.settings.most_transactions)
        return &conversation.open<Exchange>(session_.settings);
    conversation.hit(Limit{"max_tx"});
    if (auto* const latest = conversation.find<Exchange>(conversation.opened() - 1))
        latest->raise_for_rules("UNKNOWN_ERROR");
    return nullptr;
}

std::optional<Bytes> MessageReader::peek_line(const Pass& pass, bool cr_ends_it) {
    const Bytes input = pass.input;
    const std::size_t end =
        cr_ends_it ? find_line_break(input, searched_) : input.find('\n', searched_);
    searched_ = std::min(end, input.size());
    const Bytes rest = after(input, end);
    if (!rest.empty() && rest != "\r")
        return first(input, end + (rest.starts_with("\r\n") ? 2 : 1));
    return pass.at_end && !input.empty() ? std::optional{input} : std::nullopt;
}

MessageReader::Outcome MessageReader::await_line(Pass& pass) const {
    return pass.input.size() > session_.settings.longest_line ? refuse_long_line(pass)
                                                              : Outcome::wait;
}

MessageReader::Outcome MessageReader::refuse_long_line(Pass& pass) const {
    pass.exchange->hit(Limit{"line_length"});
    pass.exchange->raise(line_too_long[direction_]);
    return Outcome::fail;
}

void MessageReader::use(Pass& pass, std::size_t size) {
    pass.input.remove_prefix(size);
    position_ += size;
    searched_ = 0;
}

void MessageReader::skip_surplus_line_ends(Pass& pass) {
    if (std::ranges::all_of(pass.input, is_line_break)) use(pass, pass.input.size());
}

Bytes MessageReader::keep_start_line(Pass& pass, Bytes line) {
    Message& message = pass.exchange->message(direction_);
    const Bytes kept =
        message.head.begin(line, line.size() + std::min(pass.input.size(), typical_head_size));
    message.line = message.head.locate(without_line_end(kept));
    return kept;
}

void MessageReader::keep_version(Exchange& exchange, Bytes version) const {
    Message& message = exchange.message(direction_);
    const Version parsed = parse_version(version);
    message.version = message.head.locate(version);
    message.version_number = parsed.number;
    if (parsed.padded) exchange.raise("PROTOCOL_CONTAINS_EXTRA_DATA");
}

MessageReader::Outcome MessageReader::read_fields(Pass& pass) {
    if (pass.at_end) {
        fields_.finish(*pass.exchange, pass.input);
        use(pass, pass.input.size());
        step_ = Step::aftermath;
        return Outcome::go_on;
    }
    Bytes rest = pass.input;
    const Head& head = pass.exchange->message(direction_).head;
    const std::size_t fields_before = head.fields().size();
    const FieldReader::Result result = fields_.read(*pass.exchange, rest);
    if (step_ == Step::trailer && head.fields().size() > fields_before)
        pass.exchange->reopen(direction_, stage::headers);
    use(pass, pass.input.size() - rest.size());
    if (result != FieldReader::Result::complete)
        return result == FieldReader::Result::failed ? Outcome::fail : Outcome::wait;

    const bool was_header = step_ == Step::header;
    step_ = Step::aftermath;
    if (!was_header) return Outcome::go_on;
    body_.expect_codings(pass.conversation.memory(), *pass.exchange, session_.decoding.bombs);
    return end_header(pass);
}

std::optional<std::uint64_t> MessageReader::read_content_length(Exchange& exchange,
                                                                Bytes field) const {
    constexpr EventPair invalid{"INVALID_CONTENT_LENGTH_FIELD_IN_REQUEST",
                                "INVALID_CONTENT_LENGTH_FIELD_IN_RESPONSE"};
    const ContentLength length = parse_content_length(field);
    if (length.junk_before) exchange.raise("CONTENT_LENGTH_EXTRA_DATA_START");
    if (length.junk_after) exchange.raise("CONTENT_LENGTH_EXTRA_DATA_END");
    if (!length.value) exchange.raise(invalid[direction_]);
    return length.value;
}

void MessageReader::expect_body(Pass& pass, Step step, std::uint64_t size) {
    if (step == Step::counted_body && size == 0) return;
    step_ = step;
    remaining_ = size;
    pass.exchange->advance(direction_, stage::body);
}

MessageReader::Outcome MessageReader::read_body(Pass& pass) {
    if (pass.input.empty()) {
        // A response that is cut short is still logged as complete; a request is not.
        if (!pass.at_end || direction_ == Direction::to_server) return Outcome::wait;
        File* const file = current_file(*pass.exchange, direction_);
        if (file != nullptr && step_ != Step::endless_body) file->fall_short();
        step_ = Step::aftermath;
        return Outcome::go_on;
    }
    const bool endless = step_ == Step::endless_body;
    const Bytes bytes = endless ? pass.input : first(pass.input, remaining_);
    write_body(pass, bytes);
    if (endless) return Outcome::go_on;
    remaining_ -= bytes.size();
    if (remaining_ == 0) step_ = step_ == Step::chunk ? Step::chunk_end : Step::aftermath;
    return Outcome::go_on;
}

void MessageReader::write_body(Pass& pass, Bytes bytes) {
    Exchange& exchange = *pass.exchange;
    const bool was_inspected =
        direction_ == Direction::to_server && session_.settings.request_body.wanted &&
        exchange.request_body.size() != 0 && !exchange.request_body.window(true);
    exchange.message(direction_).body_size += bytes.size();
    body_.write(pass.conversation.memory(), exchange, bytes, session_.decoding);
    use(pass, bytes.size());
    adjust_raw_inspection(pass, was_inspected);
}

// A rule may have both raw content and a body, so the stream is matched when the body is due.
void MessageReader::adjust_raw_inspection(Pass& pass, bool body_was_inspected) {
    Requests& requests = pass.conversation.requests;
    const std::uint32_t minimal_size =
        session_.settings.bodies[direction_].file.content.minimal_inspect_size;
    if (body_was_inspected) {
        requests.look_back[direction_] = 0;
    } else if (body_.decoded_size() >= minimal_size) {
        requests.look_back[direction_] = static_cast<std::uint32_t>(
            std::min<std::uint64_t>(position_ - message_start_, minimal_size));
        requests.inspect_stream[direction_] = true;
    }
}

MessageReader::Outcome MessageReader::read_chunk_size(Pass& pass) {
    const bool is_new = searched_ == 0;
    const std::optional<Bytes> line = pass.at_end ? std::nullopt : peek_line(pass);
    if (!line && !is_new) return await_line(pass);
    Bytes text = line.value_or(pass.input);
    take_while(text, is_space);
    if (!text.empty() && !is_hex_digit(text.front())) return refuse_chunk_size(pass);
    if (!line) return await_line(pass);

    if (!text.empty()) {  // blank lines are passed over
        const auto size = parse_integer<std::uint64_t>(take_while(text, is_hex_digit), 16);
        if (!size || *size > largest_chunk) return refuse_chunk_size(pass);
        if (cut(text, ';').found) pass.exchange->raise(chunk_extension[direction_]);
        remaining_ = *size;
        step_ = *size == 0 ? Step::trailer : Step::chunk;
        if (*size == 0) pass.exchange->advance(direction_, stage::trailer);
    }
    pass.exchange->message(direction_).body_size += line->size();
    use(pass, line->size());
    return Outcome::go_on;
}

MessageReader::Outcome MessageReader::refuse_chunk_size(Pass& pass) {
    pass.exchange->raise(bad_chunk_size[direction_]);
    if (direction_ == Direction::to_server) return Outcome::fail;
    step_ = Step::endless_body;  // browsers show a body that only claims to be chunked
    return Outcome::go_on;
}

MessageReader::Outcome MessageReader::read_chunk_end(Pass& pass) {
    const Halves line = cut(pass.input, '\n');
    const std::size_t size = line.before.size() + (line.found ? 1 : 0);
    pass.exchange->message(direction_).body_size += size;
    use(pass, size);
    if (!line.found) return Outcome::wait;
    step_ = Step::chunk_size;
    return Outcome::go_on;
}

// All is taken for the body, up to what looks like its last chunk.
MessageReader::Outcome MessageReader::read_lost_chunks(Pass& pass) {
    constexpr Bytes last_chunk = "\r\n0\r\n";
    if (pass.at_end && pass.input.empty()) return read_body(pass);
    std::size_t size = pass.input.find(last_chunk);
    const bool ends = size != Bytes::npos;
    if (!ends) {
        Bytes undecided = last(pass.input, pass.at_end ? 0 : last_chunk.size() - 1);
        while (!last_chunk.starts_with(undecided)) undecided.remove_prefix(1);
        size = pass.input.size() - undecided.size();
    }
    if (size != 0) write_body(pass, first(pass.input, size));
    if (ends) step_ = Step::chunk_end;
    return ends || pass.at_end ? Outcome::go_on : Outcome::wait;
}

bool MessageReader::complete(Pass& pass) {
    const bool had_file = body_.finish(*pass.exchange);
    count_warnings(*pass.exchange);
    pass.exchange->advance(direction_, stage::complete);
    pass.conversation.requests.inspect_stream[direction_] = true;
    end_frame(pass.conversation.frames);
    message_start_ = position_;
    step_ = Step::idle;
    return had_file;
}

// By its size, since a message that ends in a gap has no bytes to point at.
void MessageReader::end_frame(Frames& frames) const {
    for (Frame& frame : frames.marked[direction_])
        if (!frame.size && frame.transaction == exchange_id_)
            frame.size = position_ - message_start_;
}

void MessageReader::count_warnings(Exchange& exchange) {
    // Once for each exchange, when its second message ends.
    if (exchange.progress[opposite(direction_)] != stage::complete) return;
    exchange.events.for_each([&](std::size_t /*event*/) {
        if (++session_.warnings == most_warnings) exchange.raise("TOO_MANY_WARNINGS");
    });
}

}  // namespace hornbill::http
