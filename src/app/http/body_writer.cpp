#include "app/http/body_writer.h"

#include <algorithm>

#include "app/http/files.h"

namespace hornbill::http {

namespace {

bool shows_content(const Settings& settings, Direction direction) {
    return settings.bodies[direction].file.content.wanted ||
           (direction == Direction::to_server && settings.request_body.wanted);
}

bool holds_content(const Settings& settings, Direction direction) {
    return shows_content(settings, direction) || settings.bodies[direction].file.needs.storage;
}

bool follows_files(const Exchange& exchange) {
    return exchange.settings.bodies.to_client.file.needs.whole;
}

// A body that nothing reads is no loss.
void note_cut(Exchange& exchange, Direction direction) {
    const Settings& settings = exchange.settings;
    const FileNeeds& needs = settings.bodies[direction].file.needs;
    if (shows_content(settings, direction) ||
        (!needs.whole && (needs.storage || needs.digests.any())))
        exchange.hit(direction == Direction::to_server ? Limit{"request_body_limit"}
                                                       : Limit{"response_body_limit"});
}

std::uint64_t most_to_hold(const DecodingLedger& ledger, const DecompressionSettings& settings) {
    constexpr std::uint64_t bombs_in_call = 64, usual_ratio = 16;
    return (bombs_in_call * settings.bomb_size) + (usual_ratio * ledger.input_of_call);
}

void note_bomb(Exchange& exchange, DecodingLedger& ledger) {
    exchange.hit(Limit{"compression_bomb"});
    exchange.raise("COMPRESSION_BOMB");
    if (++ledger.bombs == exchange.settings.decompression.most_bombs)
        exchange.raise("COMPRESSION_BOMB_LIMIT_REACHED");
}

}  // namespace

void BodyWriter::expect_codings(Memory& memory, Exchange& exchange, std::uint32_t bombs) {
    decoder_ = ContentDecoder::make(memory, exchange, direction_);
    if (bombs >= exchange.settings.decompression.most_bombs) decoder_.reset();
}

void BodyWriter::write(Memory& memory, Exchange& exchange, Bytes bytes, DecodingLedger& ledger) {
    received_ += bytes.size();
    if (!decoder_) {
        store(memory, exchange, bytes, ledger);
        return;
    }

    const Settings& settings = exchange.settings;
    decoder_->feed(bytes);
    bool is_too_much = false;
    for (Bytes decoded; !is_too_much && !(decoded = decoder_->next(exchange)).empty();) {
        store(memory, exchange, decoded, ledger);
        if (!stopped_ && holds_content(settings, direction_)) ledger.held_of_call += decoded.size();
        is_too_much = ledger.held_of_call > most_to_hold(ledger, settings.decompression);
        // Past the body limit, only a rule about bombs has a use for more.
        if (stopped_ &&
            !(settings.rules_test_events && decoder_->may_be_bomb(settings.decompression))) {
            decoder_.reset();
            return;
        }
    }
    if (is_too_much || decoder_->is_bomb(settings.decompression)) {
        note_bomb(exchange, ledger);
        abandon(exchange);
    }
}

void BodyWriter::skip(Memory& memory, Exchange& exchange, std::uint64_t size) {
    const std::uint64_t wanted = follows_files(exchange) ? UINT64_MAX : room(exchange);
    if (stopped_ || wanted == 0) {
        abandon(exchange);
        return;
    }
    if (!started_ && !decoder_) start(memory, exchange);
    if (File* const file = current_file(exchange, direction_)) {
        file->skip(decoder_ ? 0 : std::min(size, wanted));
    }
    discard_range(exchange);
    flash_.reset();
    if (decoder_) abandon(exchange);  // compressed bytes make no sense after a gap
}

void BodyWriter::abandon(Exchange& exchange) {
    decoder_.reset();
    stop_storing(exchange);
}

bool BodyWriter::finish(Exchange& exchange) {
    File* const file = current_file(exchange, direction_);
    if (flash_ && !is_cut_) flash_->finish(exchange);
    if (file != nullptr && decoder_ && !decoder_->is_whole()) file->fall_short();
    if (file != nullptr && is_cut_ && !follows_files(exchange)) file->truncate();
    if (file != nullptr) file->close();
    if (direction_ == Direction::to_server) exchange.request_body.close();
    end_range(exchange);
    *this = BodyWriter{direction_, *ranges_};
    return file != nullptr;
}

std::uint64_t BodyWriter::room(const Exchange& exchange) const {
    if (exchange.message(direction_).is_past_limit) return 0;
    const Settings& settings = exchange.settings;
    const std::uint64_t usual = settings.bodies[direction_].limit;
    const std::uint64_t limit = exchange.notes.stores_a_file[direction_]
                                    ? settings.stored_body_limit.value_or(usual)
                                    : usual;
    return limit - std::min(limit, size_);
}

void BodyWriter::end_range(Exchange& exchange) {
    if (direction_ == Direction::to_client) ranges_->end(exchange);
}

// Its file would have a hole here.
void BodyWriter::discard_range(const Exchange& exchange) {
    if (direction_ == Direction::to_client) ranges_->discard(exchange);
}

void BodyWriter::start(Memory& memory, Exchange& exchange) {
    started_ = true;
    if (direction_ == Direction::to_server) {
        const Method method = exchange.request.kind;
        if (method == Method::post) multipart_ = MultipartReader::make(memory, exchange);
        if (multipart_ || (method != Method::post && method != Method::put)) return;
    }
    open_body_file(exchange, direction_, *ranges_);
}

void BodyWriter::store(Memory& memory, Exchange& exchange, Bytes bytes, DecodingLedger& ledger) {
    if (stopped_ || bytes.empty()) return;
    if (bytes.size() > room(exchange)) {
        note_cut(exchange, direction_);
        if (!follows_files(exchange)) discard_range(exchange);
    }
    // As in Suricata, it is the piece after the one that reaches the limit that ends a file.
    if (room(exchange) == 0) {
        if (!follows_files(exchange)) return stop_storing(exchange);
        flash_.reset();
        follow(exchange, bytes);
        if (File* const file = current_file(exchange, direction_)) file->close_content();
        return;
    }
    if (!started_) {
        start(memory, exchange);
        const DecompressionSettings& settings = exchange.settings.decompression;
        if (settings.unpacks_flash && direction_ == Direction::to_client &&
            FlashReader::could_start(bytes[0]) && ledger.bombs < settings.most_bombs)
            flash_ = make_owned<FlashReader>(memory, memory);
    }

    const Bytes rest = after(bytes, room(exchange));
    is_cut_ = is_cut_ || !rest.empty();
    bytes.remove_suffix(rest.size());
    size_ += bytes.size();
    if (direction_ == Direction::to_server) {
        exchange.request_body.append(bytes);
        if (room(exchange) == 0) exchange.request_body.close();
    }
    append(exchange, bytes);
    if (File* const file = flash_ ? current_file(exchange, direction_) : nullptr)
        unpack(exchange, *file, bytes, ledger);
    if (!rest.empty() && follows_files(exchange)) follow(exchange, rest);
}

// Past the limit, files go on, but rules see no more of them.
void BodyWriter::follow(Exchange& exchange, Bytes bytes) {
    is_cut_ = exchange.message(direction_).is_past_limit = true;
    if (File* const file = current_file(exchange, direction_)) file->hide_rest();
    if (direction_ == Direction::to_client) ranges_->hide(exchange);
    append(exchange, bytes);
}

void BodyWriter::append(Exchange& exchange, Bytes bytes) {
    if (direction_ == Direction::to_client) ranges_->append(exchange, bytes);
    if (multipart_) {
        multipart_->write(exchange, bytes);
    } else if (File* const file = current_file(exchange, direction_)) {
        file->append(bytes);
    }
}

void BodyWriter::unpack(Exchange& exchange, File& file, Bytes bytes, DecodingLedger& ledger) {
    const DecompressionSettings& settings = exchange.settings.decompression;
    const std::uint64_t before = flash_->yielded();
    const std::uint64_t most = most_to_hold(ledger, settings);
    const std::uint64_t budget = std::min(
        std::max<std::uint64_t>(settings.bomb_size, received_ * ContentDecoder::bomb_ratio),
        before + most - std::min(most, ledger.held_of_call));
    const FlashReader::Outcome outcome = flash_->write(exchange, file, bytes, budget);
    ledger.held_of_call += flash_->yielded() - before;
    if (outcome == FlashReader::Outcome::over_budget) note_bomb(exchange, ledger);
    if (outcome != FlashReader::Outcome::wants_more) flash_.reset();
}

void BodyWriter::stop_storing(Exchange& exchange) {
    stopped_ = true;
    multipart_.reset();
    flash_.reset();
    if (File* const file = current_file(exchange, direction_)) file->truncate();
    end_range(exchange);
    if (direction_ == Direction::to_server) exchange.request_body.close();
}

}  // namespace hornbill::http
