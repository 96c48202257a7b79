#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "base/messages.h"
#include "capture/file/framing.h"
#include "capture/file/input.h"
#include "capture/file/stretches.h"

namespace hornbill {

// One capture, read straight into the blocks that its packets are inspected in.
class CaptureFile final : public Source {
public:
    // Throws an Error that names the file if it does not start like a capture.
    CaptureFile(std::string path, Messages& messages, std::shared_ptr<Input> opened = nullptr);

    // None if it has no packet, or is no capture.
    static std::optional<Time> first_time_in(const std::string& path);

    bool fill(Block& block) override;
    void set_pace(const Pace& pace) override {
        pace_ = pace;
        block_size_ = std::min(block_size_, pace.bytes);
    }

    bool is_compressed() const { return input_->is_compressed(); }
    bool can_hold_secrets() const { return framing_->can_hold_secrets(); }
    // It can tell only of a plain file.
    bool ends_with_secrets() const {
        return input_->file() != nullptr && framing_->ends_with_secrets(*input_->file());
    }
    void skip_secrets() { framing_->skip_secrets(); }

    // Where stretches can go on from, if it is a plain file with a good deal left.
    std::optional<Stretches::Start> rest() const;
    void skip(const Stretches::Outcome& outcome);

    // How many have been read or skipped.
    std::uint64_t frames() const { return packet_count_ + other_frames_; }
    const std::string& path() const { return path_; }
    // Whether it has been read to its end without damage.
    bool was_read_whole() const { return was_read_whole_; }
    std::uint64_t position() const { return input_->position(); }
    // For messages.
    const std::string& name() const { return name_; }

private:
    // Reads once, to make `bytes` at most `size` long. Returns false at the end of the input.
    bool read_into(ByteBuffer& bytes, std::size_t size);
    bool read_block(ByteBuffer& bytes, std::size_t needed);
    [[noreturn]] void refuse_format();
    void stop_reading(const std::string& damage, bool within_record);

    std::string path_, name_;
    Messages& messages_;
    std::shared_ptr<Input> input_;
    std::unique_ptr<Framing> framing_;
    ByteBuffer carried_;  // read, and left for the next block
    Pace pace_;
    std::size_t block_size_ = pace_.bytes, record_size_ = 0;
    std::uint64_t packet_count_ = 0, other_frames_ = 0;
    bool finished_ = false;
    bool was_read_whole_ = false;
};

}  // namespace hornbill
