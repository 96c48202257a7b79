#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hornbill {

enum class Direction : std::uint8_t { to_server, to_client };

inline constexpr std::array both_directions{Direction::to_server, Direction::to_client};

constexpr Direction opposite(Direction direction) {
    return direction == Direction::to_server ? Direction::to_client : Direction::to_server;
}

constexpr std::string_view name_of(Direction direction) {
    return direction == Direction::to_server ? "to_server" : "to_client";
}

template <typename T>
struct PerDirection {
    T to_server{}, to_client{};

    constexpr T& operator[](Direction direction) {
        return direction == Direction::to_server ? to_server : to_client;
    }
    constexpr const T& operator[](Direction direction) const {
        return direction == Direction::to_server ? to_server : to_client;
    }
};

}  // namespace hornbill
