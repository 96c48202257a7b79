#pragma once

#include <cstdint>
#include <optional>

#include "base/byte_buffer.h"

namespace hornbill {

// Strings of bytes, stored end to end.
class ByteList {
public:
    explicit ByteList(Memory& memory) : bytes_{memory}, ends_{&memory} {}

    // Adds what `write` appends to the buffer that it is given.
    template <typename Write>
    void compose(Write write) {
        write(bytes_);
        ends_.push_back(static_cast<std::uint32_t>(bytes_.size()));
    }
    void add(Bytes item) {
        compose([&](ByteBuffer& out) { out.append(item); });
    }
    void reserve(std::size_t total_size) { bytes_.room(total_size); }
    void clear() {
        bytes_.clear();
        ends_.clear();
    }

    std::size_t size() const { return ends_.size(); }
    bool empty() const { return ends_.empty(); }
    std::size_t total_size() const { return bytes_.size(); }
    Bytes operator[](std::size_t index) const {
        return after(first(bytes_.view(), ends_[index]), index == 0 ? 0 : ends_[index - 1]);
    }
    std::optional<Bytes> find(std::size_t index) const {
        return index < size() ? std::optional{(*this)[index]} : std::nullopt;
    }

private:
    ByteBuffer bytes_;
    PoolVector<std::uint32_t> ends_;
};

}  // namespace hornbill
