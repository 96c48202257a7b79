#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>

#include "base/byte_buffer.h"
#include "capture/file/input.h"

namespace hornbill {

// A compressed file that idle threads unpack into memory before its turn has come.
class InputAhead final : public Input {
public:
    // `held` is the memory of all such files.
    InputAhead(std::unique_ptr<Input> input, std::atomic<std::size_t>& held)
        : input_{std::move(input)}, held_{held} {}
    ~InputAhead() override { held_ -= pieces_.size() * piece_size; }

    // From any thread: unpacks for about a millisecond. Returns false if another thread is at it,
    // if it has ended, or once `read` has been called.
    bool read_ahead();

    std::size_t read(std::span<char> into) override;
    std::uint64_t position() const override;
    std::string damage() const override { return pieces_.empty() ? input_->damage() : ""; }
    bool is_compressed() const override { return true; }

private:
    static constexpr std::size_t piece_size = std::size_t{512} << 10U;

    struct Piece {
        ByteBuffer bytes;
        std::uint64_t position = 0;
    };

    std::unique_ptr<Input> input_;
    std::atomic<std::size_t>& held_;
    std::mutex mutex_;
    bool is_over_ = false;  // for reading ahead
    std::deque<Piece> pieces_;
    std::size_t used_ = 0;  // of the first
    std::exception_ptr failure_;
};

}  // namespace hornbill
