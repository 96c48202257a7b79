#include "app/http/content_decoder.h"

#include <algorithm>
#include <utility>

namespace hornbill::http {

namespace {

constexpr std::size_t decoding_step = 8192;
constexpr std::size_t longest_undecided_start = 1024;
// Text can decode to something by chance, but hardly for this many bytes.
constexpr std::size_t convincing_start = 64;

constexpr EventPair too_many_lzma_layers{"REQUEST_TOO_MANY_LZMA_LAYERS",
                                         "RESPONSE_TOO_MANY_LZMA_LAYERS"};

Coding classify_coding(Exchange& exchange, Bytes name) {
    if (const std::optional<Coding> known = coding_named(name)) return *known;
    exchange.raise("ABNORMAL_CE_HEADER");
    const bool hints_at_deflate =
        contains_loosely(name, "gzip") || contains_loosely(name, "deflate");
    return hints_at_deflate ? Coding::deflate : Coding::identity;
}

Bytes take_coding_name(Bytes& list) {
    take_while(list, [](char c) { return c == ',' || c == ' '; });
    return take_while(list, [](char c) { return c != ',' && c != ' '; });
}

}  // namespace

Owned<ContentDecoder> ContentDecoder::make(Memory& memory, Exchange& exchange,
                                           Direction direction) {
    const DecompressionSettings& settings = exchange.settings.decompression;
    Bytes list = exchange.message(direction).head.value("Content-Encoding").value_or("");
    Owned<ContentDecoder> decoder;
    std::uint32_t layers = 0;
    std::uint32_t lzma_layers = 0;
    for (Bytes name = take_coding_name(list); !name.empty(); name = take_coding_name(list)) {
        if (++layers > settings.most_layers) {
            exchange.hit(Limit{"compression_layers"});
            exchange.raise("TOO_MANY_ENCODING_LAYERS");
            break;
        }
        const Coding coding = classify_coding(exchange, name);
        if (coding == Coding::lzma && ++lzma_layers > settings.most_lzma_layers) {
            exchange.hit(Limit{"compression_layers"});
            if (settings.most_lzma_layers != 0) exchange.raise(too_many_lzma_layers[direction]);
            break;
        }
        if (coding == Coding::identity) continue;
        if (!decoder) decoder = make_owned<ContentDecoder>(memory, memory);
        decoder->layers_.emplace_back(memory, coding);
    }
    if (decoder) std::ranges::reverse(decoder->layers_);
    return decoder;
}

void ContentDecoder::feed(Bytes bytes) {
    fed_ += bytes.size();
    layers_.front().feed(bytes);
}

Bytes ContentDecoder::next(Exchange& exchange) {
    while (!is_bomb(exchange.settings.decompression)) {
        const Bytes decoded = layers_[depth_].next(exchange);
        produced_ += decoded.size();
        if (decoded.empty()) {
            if (depth_ == 0) break;
            --depth_;
        } else if (depth_ + 1 == layers_.size()) {
            return decoded;
        } else {
            layers_[++depth_].feed(decoded);
        }
    }
    return {};
}

bool ContentDecoder::is_whole() const { return std::ranges::all_of(layers_, &Layer::is_whole); }

bool ContentDecoder::is_bomb(const DecompressionSettings& settings) const {
    return produced_ > settings.bomb_size && produced_ / bomb_ratio > fed_;
}

bool ContentDecoder::may_be_bomb(const DecompressionSettings& settings) const {
    const bool can_reach_ratio = layers_.size() > 1 || layers_.front().coding() != Coding::deflate;
    return can_reach_ratio && fed_ * bomb_ratio < std::uint64_t{settings.bomb_size} * 16;
}

void ContentDecoder::Layer::feed(Bytes bytes) {
    input_ = whole_ = bytes;
    if (settled_ || start_.empty()) return;
    start_.append(bytes);
    whole_ = start_.view();
    if (!codec_) input_ = whole_;
}

Bytes ContentDecoder::Layer::next(Exchange& exchange) {
    while (!ended_ && coding_ != Coding::identity) {
        if (!codec_ && whole_.size() >= 2)
            codec_ = make_codec(*memory_, coding_, whole_, exchange.settings.decompression);
        output_.clear();
        const Codec::Status status =
            codec_ ? codec_->decode(input_, output_, decoding_step) : Codec::Status::needs_input;
        has_yielded_ = has_yielded_ || !output_.empty();
        if (!settled_ && has_yielded_)
            settled_ = codec_->has_signature() || whole_.size() - input_.size() >= convincing_start;
        if (status == Codec::Status::corrupt) {
            exchange.raise_for_rules(codec_->exceeded_memory()
                                         ? Event{"LZMA_MEMLIMIT_REACHED"}
                                         : Event{"GZIP_DECOMPRESSION_FAILED"});
            if (!settled_) {
                fall_back();
                continue;
            }
            exchange.hit(Limit{"decompression"});
        }
        ended_ = status == Codec::Status::corrupt || status == Codec::Status::finished;
        finished_ = status == Codec::Status::finished;
        if (ended_) codec_.reset();
        settled_ = settled_ || (output_.empty() && whole_.size() > longest_undecided_start);
        if (!settled_ && start_.empty()) start_.append(whole_);
        return output_.view();
    }
    settled_ = true;
    return ended_ ? Bytes{} : std::exchange(input_, {});
}

void ContentDecoder::Layer::fall_back() {
    coding_ = coding_ == Coding::deflate ? Coding::identity : Coding::deflate;
    codec_.reset();
    has_yielded_ = false;
    input_ = whole_;
}

}  // namespace hornbill::http
