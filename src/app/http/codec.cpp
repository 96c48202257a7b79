#include "app/http/codec.h"

#include <lzma.h>

#include <algorithm>
#include <array>
#include <utility>

#include "app/common/lent_memory.h"
#include "app/http/brotli_codec.h"
#include "app/http/syntax.h"
#include "app/http/zstd_codec.h"
#include "base/cursor.h"

namespace hornbill::http {

namespace {

constexpr auto coding_names = std::to_array<std::pair<std::string_view, Coding>>({
    {"gzip", Coding::deflate},
    {"x-gzip", Coding::deflate},
    {"deflate", Coding::deflate},
    {"x-deflate", Coding::deflate},
    {"br", Coding::brotli},
    {"lzma", Coding::lzma},
    {"zstd", Coding::zstd},
    {"identity", Coding::identity},
    {"inflate", Coding::identity},
    {"none", Coding::identity},
});

class DeflateCodec final : public Codec {
public:
    DeflateCodec(Memory& memory, Bytes start)
        : format_{format_of(start)}, inflater_{memory, format_} {}

    Status decode(Bytes& input, ByteBuffer& output, std::size_t budget) override {
        return inflater_.inflate(input, output, budget);
    }
    bool has_signature() const override { return format_ != Inflater::Format::raw; }

private:
    static Inflater::Format format_of(Bytes start) {
        const std::uint16_t word = Cursor{start}.be16();
        if (word == 0x1f8b) return Inflater::Format::gzip;
        const bool is_zlib = (word & 0x8f00U) == 0x0800U && word % 31U == 0;  // RFC 1950, 2.2
        return is_zlib ? Inflater::Format::zlib : Inflater::Format::raw;
    }

    Inflater::Format format_;
    Inflater inflater_;
};

class LzmaCodec final : public Codec {
public:
    LzmaCodec(Memory& memory, std::uint32_t dictionary_limit)
        : header_{memory},
          dictionary_limit_{dictionary_limit},
          allocator_{allocate, lent_memory::release, &memory} {
        stream_.allocator = &allocator_;
        result_ = lzma_alone_decoder(&stream_, UINT64_MAX);
    }
    LzmaCodec(const LzmaCodec&) = delete;
    LzmaCodec& operator=(const LzmaCodec&) = delete;
    ~LzmaCodec() override { lzma_end(&stream_); }

    Status decode(Bytes& input, ByteBuffer& output, std::size_t budget) override {
        if (header_.size() < header_size) {
            const Bytes more = first(input, header_size - header_.size());
            header_.append(more);
            input.remove_prefix(more.size());
            if (header_.size() < header_size) return Status::needs_input;
            Bytes header = limit_dictionary();
            if (run(header, output, budget) == Status::corrupt) return Status::corrupt;
        }
        return run(input, output, budget);
    }

    bool exceeded_memory() const override {
        return result_ == LZMA_DATA_ERROR && stream_.total_out >= dictionary_limit_;
    }

private:
    static constexpr std::size_t header_size = 5;  // the properties, and the dictionary's size

    static void* allocate(void* memory, std::size_t count, std::size_t size) {
        return lent_memory::allocate(memory, count * size);
    }

    // Streams claim far more than they use, so one fails only if it does reach past the limit.
    Bytes limit_dictionary() {
        std::uint32_t size = std::min(Cursor{after(header_.view(), 1)}.le32(), dictionary_limit_);
        for (char& byte : header_.writable().subspan(1)) {
            byte = static_cast<char>(size & 0xffU);
            size >>= 8U;
        }
        return header_.view();
    }

    Status run(Bytes& input, ByteBuffer& output, std::size_t budget) {
        stream_.next_in = as_octets(input.data());
        stream_.avail_in = input.size();
        stream_.next_out = as_octets(output.room(budget).data());
        stream_.avail_out = budget;
        result_ = lzma_code(&stream_, LZMA_RUN);
        input = last(input, stream_.avail_in);
        output.commit(budget - stream_.avail_out);
        if (result_ == LZMA_STREAM_END) return Status::finished;
        if (result_ != LZMA_OK && result_ != LZMA_BUF_ERROR) return Status::corrupt;
        return stream_.avail_out == 0 ? Status::full : Status::needs_input;
    }

    ByteBuffer header_;
    std::uint32_t dictionary_limit_;
    lzma_allocator allocator_;
    lzma_stream stream_{};
    lzma_ret result_;
};

}  // namespace

std::optional<Coding> coding_named(Bytes name) {
    for (const auto& [known, coding] : coding_names)
        if (equals_loosely(name, known)) return coding;
    return std::nullopt;
}

Owned<Codec> make_codec(Memory& memory, Coding coding, Bytes start,
                        const DecompressionSettings& settings) {
    if (coding == Coding::brotli) return make_owned<BrotliCodec>(memory, memory);
    if (coding == Coding::zstd) return make_owned<ZstdCodec>(memory, memory);
    if (coding == Coding::lzma) return make_owned<LzmaCodec>(memory, memory, settings.lzma_memory);
    return make_owned<DeflateCodec>(memory, memory, start);
}

}  // namespace hornbill::http
