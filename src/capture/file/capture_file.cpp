#include "capture/file/capture_file.h"

#include <algorithm>
#include <chrono>

#include "base/error.h"
#include "capture/file/foreign_formats.h"

namespace hornbill {

CaptureFile::CaptureFile(std::string path, Messages& messages, std::shared_ptr<Input> opened)
    : path_{std::move(path)},
      name_{path_ == "-" ? "standard input" : path_},
      messages_{messages},
      input_{opened ? std::move(opened) : open_input(path_)} {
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
    file.skip_secrets();
    Block block;
    if (!file.fill(block) || block.packets.empty()) return std::nullopt;
    return block.packets.front().time;
} catch (const Error&) {
    return std::nullopt;
}

bool CaptureFile::fill(Block& block) {
    block.packets.clear();
    block.secrets.clear();
    block.file_name = path_;
    ByteBuffer& bytes = block.storage;
    bytes.clear();
    bytes.reserve(pace_.bytes);
    bytes.append(carried_.view());
    carried_.clear();

    while (!finished_) {
        Framing::Progress progress = framing_->frame(bytes.view(), block.packets, pace_.packets);
        block.secrets = std::move(progress.secrets);
        other_frames_ += progress.other_frames;
        block.first_frame = frames() + 1;
        packet_count_ += block.packets.size();
        if (!progress.damage.empty()) {
            stop_reading(progress.damage, true);
        } else if (!block.packets.empty() || !block.secrets.empty() || !input_->is_ready()) {
            carried_.assign(after(bytes.view(), progress.used));
            if (block.packets.empty()) return true;
            // What a block has no room for is copied to the next. With small packets, reading a
            // little less than it holds keeps that to a part of one packet.
            record_size_ = progress.used / block.packets.size();
            block_size_ =
                std::clamp(record_size_ * (pace_.packets * 7 / 8), pace_.bytes / 8, pace_.bytes);
            return true;
        } else {
            bytes.drop_front(progress.used);
            if (!read_block(bytes, progress.needed)) stop_reading(input_->damage(), !bytes.empty());
        }
    }
    return !block.packets.empty() || !block.secrets.empty();
}

// A pipe gives little at a time, which is not worth waking the workers for while more is coming.
bool CaptureFile::read_block(ByteBuffer& bytes, std::size_t needed) {
    const std::size_t size = std::max(needed, block_size_);
    if (!read_into(bytes, size)) return false;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{20};
    while (pace_.idle_threads > 0 && bytes.size() < size &&
           std::chrono::steady_clock::now() < deadline && input_->is_flowing() &&
           read_into(bytes, size)) {
    }
    return true;
}

std::optional<Stretches::Start> CaptureFile::rest() const {
    constexpr std::uint64_t worth_sharing = std::uint64_t{512} << 10U;
    const OpenFile* file = input_->file();
    if (file == nullptr || finished_ || packet_count_ == 0) return std::nullopt;
    const std::uint64_t offset = position() - carried_.size();
    const std::uint64_t size = file->size().value_or(0);
    if (size < offset + worth_sharing) return std::nullopt;
    return Stretches::Start{*file, *framing_, offset, size, record_size_};
}

void CaptureFile::skip(const Stretches::Outcome& outcome) {
    if (outcome.packets == 0) return;
    input_->skip_to(outcome.offset);
    carried_.clear();
    packet_count_ += outcome.packets;
    framing_->note_skipped(outcome.latest);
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
