#pragma once

#include <nettle/md5.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>

#include <array>
#include <optional>

#include "base/bytes.h"

namespace hornbill {

template <std::size_t size>
struct Digest {
    std::array<char, size> bytes{};
    Bytes view() const { return {bytes.data(), size}; }
};

Digest<16> md5(Bytes bytes);
Digest<20> sha1(Bytes bytes);
Digest<32> sha256(Bytes bytes);

struct DigestKinds {
    bool md5 = false, sha1 = false, sha256 = false;

    bool any() const { return md5 || sha1 || sha256; }
    bool operator==(const DigestKinds&) const = default;
};

// The digests of bytes that arrive in pieces.
class Digests {
public:
    explicit Digests(DigestKinds kinds);

    void add(Bytes bytes);
    // Sets those that were asked for.
    void finish();

    std::optional<Digest<16>> md5;
    std::optional<Digest<20>> sha1;
    std::optional<Digest<32>> sha256;

private:
    DigestKinds kinds_;
    md5_ctx md5_{};
    sha1_ctx sha1_{};
    sha256_ctx sha256_{};
};

}  // namespace hornbill
