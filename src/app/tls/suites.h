// The cipher suites that can be decrypted.
#pragma once

#include <nettle/nettle-meta.h>

#include <cstdint>
#include <span>

namespace hornbill::tls {

// How records are protected. How the secret was agreed makes no difference.
struct Suite {
    enum class Mode : std::uint8_t { gcm, chacha, ccm, ccm_8, cbc };

    Mode mode;
    std::size_t key_size;
    const nettle_hash* hash;           // from which keys are derived
    const nettle_hash* mac = nullptr;  // of CBC
};

// Null for any other.
const Suite* tls12_suite(std::uint16_t code);
const Suite* tls13_suite(std::uint16_t code);
std::span<const Suite> tls13_suites();

}  // namespace hornbill::tls
