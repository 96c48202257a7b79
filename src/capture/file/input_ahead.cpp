#include "capture/file/input_ahead.h"

namespace hornbill {

bool InputAhead::read_ahead() {
    const std::unique_lock lock{mutex_, std::try_to_lock};
    if (!lock || is_over_) return false;
    try {
        Piece& piece = pieces_.emplace_back();
        held_ += piece_size;
        while (!is_over_ && piece.bytes.size() < piece_size) {
            const std::size_t count =
                input_->read(piece.bytes.room(piece_size - piece.bytes.size()));
            piece.bytes.commit(count);
            piece.position = input_->position();
            is_over_ = count == 0;
        }
    } catch (...) {
        failure_ = std::current_exception();
        is_over_ = true;
    }
    return true;
}

std::size_t InputAhead::read(std::span<char> into) {
    const std::scoped_lock lock{mutex_};
    is_over_ = true;
    for (; !pieces_.empty(); pieces_.pop_front()) {
        const Bytes rest = after(pieces_.front().bytes.view(), used_);
        if (const std::size_t count = rest.copy(into.data(), into.size())) {
            used_ += count;
            return count;
        }
        used_ = 0;
        held_ -= piece_size;
    }
    if (failure_) std::rethrow_exception(failure_);
    return input_->read(into);
}

std::uint64_t InputAhead::position() const {
    return pieces_.empty() ? input_->position() : pieces_.front().position;
}

}  // namespace hornbill
