// The hash by which a card picks a packet's receive queue (RSS).
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bytes.h"

namespace hornbill {

struct ReceiveHash {
    // `function` and `transform` are ethtool's `hfunc` and `input_xfrm`.
    static ReceiveHash judge(std::uint8_t function, std::uint8_t transform, Bytes key);
    // Asks the driver, and changes nothing.
    static ReceiveHash of(const std::string& interface);

    std::optional<bool> is_symmetric{};  // whether a flow's two directions get one queue
    std::size_t key_size = 0;
};

}  // namespace hornbill
