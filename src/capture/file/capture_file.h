#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/messages.h"
#include "capture/file/framing.h"
#include "capture/file/input.h"

namespace hornbill {

// One capture, read straight into the blocks that its packets are inspected in.
class CaptureFile final : public Source {
public:
    // Throws an Error that names the file if it does not start like a capture.
    CaptureFile(std::string path, Messages& messages);

    // None if it has no packet, or is no capture.
    static std::optional<Time> first_time_in(const std::string& path);

    bool fill(Block& block) override;

    const std::string& path() const { return path_; }
    // Whether it has been read to its end without damage.
    bool was_read_whole() const { return was_read_whole_; }
    std::uint64_t position() const { return input_->position(); }
    // For messages.
    const std::string& name() const { return name_; }

private:
    // Reads once, to make `bytes` at most `size` long. Returns false at the end of the input.
    bool read_into(ByteBuffer& bytes, std::size_t size);
    [[noreturn]] void refuse_format();
    void stop_reading(const std::string& damage, bool within_record);

    std::string path_, name_;
    Messages& messages_;
    std::unique_ptr<Input> input_;
    std::unique_ptr<Framing> framing_;
    ByteBuffer carried_;  // read, and left for the next block
    std::size_t block_size_;
    std::uint64_t packet_count_ = 0;
    bool finished_ = false;
    bool was_read_whole_ = false;
};

}  // namespace hornbill
