#include "app/http/flash_reader.h"

#include <algorithm>

#include "base/cursor.h"

namespace hornbill::http {
namespace {

constexpr std::size_t plain_flash_header = 8;  // the signature, a version and the file's size

constexpr std::uint64_t depth_or_all(std::uint64_t depth) {
    return depth == 0 ? UINT64_MAX : depth;
}

}  // namespace

FlashReader::Outcome FlashReader::write(Exchange& exchange, File& file, Bytes bytes,
                                        std::uint64_t budget) {
    while (!codec_) {
        if (bytes.empty()) return Outcome::wants_more;
        header_.append(bytes[0]);
        bytes.remove_prefix(1);
        if (header_.size() == 3 && !has_wanted_signature(exchange.settings.decompression))
            return Outcome::done;
        if (header_.size() == header_size() && !start(exchange, file)) return Outcome::done;
    }
    return decode(exchange, file, bytes, budget);
}

void FlashReader::finish(Exchange& exchange) const {
    if (header_.size() >= 3 && taken_ == 0) exchange.raise_for_rules("INVALID_SWF_LENGTH");
}

std::uint32_t FlashReader::declared_size() const { return Cursor{after(header_.view(), 4)}.le32(); }

bool FlashReader::has_wanted_signature(const DecompressionSettings& settings) const {
    const FlashTypes own = is_lzma() ? FlashTypes::lzma : FlashTypes::deflate;
    return after(header_.view(), 1) == "WS" &&
           (settings.flash_types == own || settings.flash_types == FlashTypes::both);
}

bool FlashReader::start(Exchange& exchange, File& file) {
    const Bytes header = header_.view();
    if (octet(header[3]) < (is_lzma() ? 13 : 6)) {
        exchange.raise_for_rules("INVALID_SWF_VERSION");
        return false;
    }
    constexpr Bytes zlib_start = "\x78\x9c";
    codec_ = make_codec(*memory_, is_lzma() ? Coding::lzma : Coding::deflate, zlib_start,
                        exchange.settings.decompression);
    // The decoder takes LZMA's properties, and then a size, which here is "unknown".
    if (is_lzma())
        for (Bytes part : {last(header, 5), Bytes{"\xff\xff\xff\xff\xff\xff\xff\xff"}})
            codec_->decode(part, output_, 1);

    file.unpacked = make_owned<Body>(*memory_, *memory_, Direction::to_client,
                                     exchange.settings.bodies.to_client.file.content);
    return true;
}

FlashReader::Outcome FlashReader::decode(Exchange& exchange, File& file, Bytes bytes,
                                         std::uint64_t budget) {
    constexpr std::uint64_t step = 8192;
    const DecompressionSettings& settings = exchange.settings.decompression;
    const std::uint64_t depth = depth_or_all(settings.flash_output_depth);
    Bytes input = first(bytes, depth_or_all(settings.flash_input_depth) - taken_);
    const bool is_cut = input.size() < bytes.size();
    taken_ += input.size();

    Codec::Status status = Codec::Status::full;
    while (status == Codec::Status::full && yielded_ < std::min(depth, budget)) {
        output_.clear();
        status = codec_->decode(input, output_, std::min(step, std::min(depth, budget) - yielded_));
        if (yielded_ == 0 && !output_.empty()) {
            file.unpacked->append("F");
            file.unpacked->append(after(first(header_.view(), plain_flash_header), 1));
        }
        file.unpacked->append(output_.view());
        yielded_ += output_.size();
    }
    const bool is_drained =
        status == Codec::Status::needs_input || status == Codec::Status::finished;
    file.is_all_unpacked = is_drained && yielded_ > 0 && !is_cut && input.empty();
    if (status == Codec::Status::needs_input && !is_cut) return Outcome::wants_more;

    if (status == Codec::Status::corrupt) {
        report_damage(exchange);
    } else if (status == Codec::Status::full && yielded_ < depth) {
        return Outcome::over_budget;
    } else if (status != Codec::Status::finished) {
        exchange.hit(Limit{"swf_depth"});
    }
    return Outcome::done;
}

void FlashReader::report_damage(Exchange& exchange) const {
    // LZMA need not mark its end, and then the decoder runs on into what follows.
    if (is_lzma() && yielded_ > 0 && yielded_ + plain_flash_header >= declared_size()) return;
    exchange.hit(Limit{"decompression"});
    if (!is_lzma()) return exchange.raise_for_rules("Z_DATA_ERROR");
    exchange.raise_for_rules(codec_->exceeded_memory() ? Event{"LZMA_MEMLIMIT_ERROR"}
                                                       : Event{"LZMA_DECODER_ERROR"});
}

}  // namespace hornbill::http
