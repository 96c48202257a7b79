#include "capture/file/capture_file.h"

#include <algorithm>

#include "base/error.h"
#include "capture/file/foreign_formats.h"

namespace hornbill {
namespace {

constexpr std::size_t min_block_size = std::size_t{32} << 10U,
                      max_block_size = std::size_t{256} << 10U;

// What a block has no room for is copied to the next. With small packets, reading a little less
// than the most that a block holds keeps that to a part of one packet.
std::size_t block_size_for(std::size_t record_size) {
    return std::clamp(record_size * (max_block_packets * 7 / 8), min_block_size, max_block_size);
}

}  // namespace

CaptureFile::CaptureFile(std::string path, Messages& messages)
    : path_{std::move(path)},
      name_{path_ == "-" ? "standard input" : path_},
      messages_{messages},
      input_{open_input(path_)},
      block_size_{max_block_size} {
    while (carried_.size() < capture_header_size && read_into(carried_, capture_header_size)) {
    }
    const bool has_header = carried_.size() == capture_header_size;
    if (!has_header && !input_->damage().empty())
        throw Error{"cannot read {}: {}", name_, input_->damage()};
    if (carried_.empty()) throw Error{"{} is empty, and so not a capture", name_};
    framing_ = recognize_pcap(carried_.view());
    if (!framing_) framing_ = recognize_pcapng(carried_.view());
    if (!framing_) refuse_format();
    if (!has_header) throw Error{"{} ends within its file header", name_};
}

void CaptureFile::refuse_format() {
    while (carried_.size() < foreign_header_size && input_->is_ready() &&
           read_into(carried_, foreign_header_size)) {
    }
    throw Error{"{} {}", name_, describe_foreign_format(carried_.view())};
}

// Whatever is wrong with the file is said when its turn comes.
std::optional<Time> CaptureFile::first_time_in(const std::string& path) try {
    Messages unheard;
    CaptureFile file{path, unheard};
    file.block_size_ = 4096;
    Block block;
    if (!file.fill(block) || block.packets.empty()) return std::nullopt;
    return block.packets.front().time;
} catch (const Error&) {
    return std::nullopt;
}

bool CaptureFile::fill(Block& block) {
    block.packets.clear();
    block.file_name = path_;
    ByteBuffer& bytes = block.storage;
    bytes.clear();
    bytes.room(max_block_size);
    bytes.append(carried_.view());
    carried_.clear();

    while (!finished_) {
        const Framing::Progress progress = framing_->frame(bytes.view(), block.packets);
        packet_count_ += block.packets.size();
        if (!progress.damage.empty()) {
            stop_reading(progress.damage, true);
        } else if (!block.packets.empty() || !input_->is_ready()) {
            carried_.assign(after(bytes.view(), progress.used));
            if (!block.packets.empty())
                block_size_ = block_size_for(progress.used / block.packets.size());
            return true;
        } else {
            bytes.drop_front(progress.used);
            if (!read_into(bytes, std::max(progress.needed, block_size_)))
                stop_reading(input_->damage(), !bytes.empty());
        }
    }
    return !block.packets.empty();
}

bool CaptureFile::read_into(ByteBuffer& bytes, std::size_t size) {
    const std::size_t count = input_->read(bytes.room(size - bytes.size()));
    bytes.commit(count);
    return count > 0;
}

void CaptureFile::stop_reading(const std::string& damage, bool within_record) {
    finished_ = true;
    was_read_whole_ = damage.empty() && !within_record;
    if (!damage.empty()) {
        messages_.warning("{} is damaged after packet {}, and the rest of it is not inspected: {}",
                          name_, packet_count_, damage);
    } else if (within_record) {
        messages_.warning("{} is cut short: it ends within the record after packet {}", name_,
                          packet_count_);
    }
}

}  // namespace hornbill
