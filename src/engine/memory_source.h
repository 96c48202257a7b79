#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "capture/source.h"

namespace hornbill {

// Takes packets from a function, until that has none. It copies nothing: with blocks of one packet
// and an engine without threads, the bytes must last only until the function is called again.
class MemorySource final : public Source {
public:
    using Supply = std::function<std::optional<CapturedPacket>()>;

    explicit MemorySource(Supply supply = {}, std::string name = {}, std::size_t block_size = 1)
        : supply_{std::move(supply)}, name_{std::move(name)}, block_size_{block_size} {}

    bool fill(Block& block) override {
        block.packets.clear();
        block.file_name = name_;
        while (supply_ && block.packets.size() < block_size_) {
            if (const std::optional<CapturedPacket> packet = supply_()) {
                block.packets.push_back(*packet);
            } else {
                supply_ = nullptr;
            }
        }
        return !block.packets.empty();
    }

private:
    Supply supply_;
    std::string name_;
    std::size_t block_size_;
};

}  // namespace hornbill
