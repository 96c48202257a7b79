#include "app/http/body_writer.h"

#include <algorithm>

#include "app/http/files.h"

namespace hornbill::http {

void BodyWriter::expect_codings(Memory& memory, Exchange& exchange, std::uint32_t bombs) {
    decoder_ = ContentDecoder::make(memory, exchange, direction_);
    if (bombs >= exchange.settings.decompression.most_bombs) decoder_.reset();
}

void BodyWriter::write(Memory& memory, Exchange& exchange, Bytes bytes, std::uint32_t& bombs) {
    if (!decoder_) {
        store(memory, exchange, bytes);
        return;
    }

    const Settings& settings = exchange.settings;
    decoder_->feed(bytes);
    for (Bytes decoded; !(decoded = decoder_->next(exchange)).empty();) {
        store(memory, exchange, decoded);
        // Past the body limit, only a rule about bombs has a use for more.
        if (stopped_ &&
            !(settings.rules_test_events && decoder_->may_be_bomb(settings.decompression))) {
            decoder_.reset();
            return;
        }
    }
    if (decoder_->is_bomb(settings.decompression)) {
        exchange.raise("COMPRESSION_BOMB");
        if (++bombs == settings.decompression.most_bombs)
            exchange.raise("COMPRESSION_BOMB_LIMIT_REACHED");
        abandon(exchange);
    }
}

void BodyWriter::skip(Memory& memory, Exchange& exchange, std::uint64_t size) {
    if (stopped_ || room(exchange) == 0) {
        abandon(exchange);
        return;
    }
    if (!started_ && !decoder_) start(memory, exchange);
    if (File* const file = current_file(exchange, direction_)) {
        file->skip(decoder_ ? 0 : std::min(size, room(exchange)));
    }
    end_range(exchange);
    if (decoder_) abandon(exchange);  // compressed bytes make no sense after a gap
}

void BodyWriter::abandon(Exchange& exchange) {
    decoder_.reset();
    stop_storing(exchange);
}

bool BodyWriter::finish(Exchange& exchange) {
    File* const file = current_file(exchange, direction_);
    if (file != nullptr) file->close();
    if (direction_ == Direction::to_server) exchange.request_body.close();
    end_range(exchange);
    *this = BodyWriter{direction_, *ranges_};
    return file != nullptr;
}

std::uint64_t BodyWriter::room(const Exchange& exchange) const {
    const Settings& settings = exchange.settings;
    const std::uint64_t usual = settings.bodies[direction_].limit;
    const std::uint64_t limit = exchange.notes.stores_a_file[direction_]
                                    ? settings.stored_body_limit.value_or(usual)
                                    : usual;
    return limit - std::min(limit, size_);
}

void BodyWriter::end_range(Exchange& exchange) {
    if (direction_ == Direction::to_client)
        ranges_->end(exchange, exchange.settings.bodies.to_client.file);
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

void BodyWriter::store(Memory& memory, Exchange& exchange, Bytes bytes) {
    if (stopped_ || bytes.empty()) return;
    // As in Suricata, it is the piece after the one that reaches the limit that truncates a file.
    if (room(exchange) == 0) {
        stop_storing(exchange);
        return;
    }
    if (!started_) start(memory, exchange);

    bytes = first(bytes, room(exchange));
    size_ += bytes.size();
    if (direction_ == Direction::to_server) {
        exchange.request_body.append(bytes);
        if (room(exchange) == 0) exchange.request_body.close();
    } else {
        ranges_->append(exchange, bytes);
    }
    if (multipart_) {
        multipart_->write(exchange, bytes);
    } else if (File* const file = current_file(exchange, direction_)) {
        file->append(bytes);
    }
}

void BodyWriter::stop_storing(Exchange& exchange) {
    stopped_ = true;
    multipart_.reset();
    if (File* const file = current_file(exchange, direction_)) file->truncate();
    end_range(exchange);
    if (direction_ == Direction::to_server) exchange.request_body.close();
}

}  // namespace hornbill::http
