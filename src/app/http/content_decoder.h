#pragma once

#include "app/http/codec.h"
#include "app/http/exchange.h"

namespace hornbill::http {

// Undoes the codings that a Content-Encoding field lists (RFC 9110, 8.4).
class ContentDecoder {
public:
    explicit ContentDecoder(Memory& memory) : layers_{&memory} {}

    static constexpr std::uint64_t bomb_ratio = 2048;  // deflate alone reaches about half of it

    // Null if the message is not compressed. Raises the events that the field deserves.
    static Owned<ContentDecoder> make(Memory& memory, Exchange& exchange, Direction direction);

    // `bytes` must last until `next` has returned nothing.
    void feed(Bytes bytes);
    // The next decoded bytes, which last until the next call. None if it needs more input, or has
    // met a bomb.
    Bytes next(Exchange& exchange);

    // Whether each coding has come to its proper end.
    bool is_whole() const;
    // Whether it has grown past the size and the ratio that are allowed.
    bool is_bomb(const DecompressionSettings& settings) const;
    // Whether decoding more could still show it to be one, within a bounded effort.
    bool may_be_bomb(const DecompressionSettings& settings) const;

private:
    // If its start does not decode, it tries deflate, and then hands the bytes on as they are.
    class Layer {
    public:
        Layer(Memory& memory, Coding coding)
            : memory_{&memory}, start_{memory}, output_{memory}, coding_{coding} {}

        void feed(Bytes bytes);
        Bytes next(Exchange& exchange);
        Coding coding() const { return coding_; }
        // More frames may always follow one of zstd.
        bool is_whole() const {
            return finished_ || coding_ == Coding::identity || (coding_ == Coding::zstd && !ended_);
        }

    private:
        void fall_back();

        Memory* memory_;
        Owned<Codec> codec_;
        Bytes input_;       // what is left of the last `feed`
        Bytes whole_;       // all input so far, while another coding could still be tried
        ByteBuffer start_;  // holds `whole_` between feeds
        ByteBuffer output_;
        Coding coding_;
        bool has_yielded_ = false;
        bool settled_ = false;
        bool ended_ = false, finished_ = false;
    };

    PoolVector<Layer> layers_;  // the outermost first
    std::size_t depth_ = 0;     // of the layer that is being drained
    std::uint64_t fed_ = 0;
    std::uint64_t produced_ = 0;  // by all layers
};

}  // namespace hornbill::http
