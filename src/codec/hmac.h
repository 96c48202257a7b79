#pragma once

#include <nettle/nettle-meta.h>

#include <initializer_list>

#include "codec/digests.h"

namespace hornbill {

// RFC 2104, with SHA-1, SHA-256 or SHA-384.
class Hmac {
public:
    // What is beyond the hash's own size is 0.
    using Tag = Digest<SHA384_DIGEST_SIZE>;

    Hmac(const nettle_hash& hash, Bytes key);

    std::size_t size() const { return hash_->digest_size; }
    Tag sign(std::initializer_list<Bytes> parts);
    // HKDF-Expand-Label (RFC 8446, section 7.1) for one block at most, without a context.
    Tag expand(Bytes prefix, Bytes label, std::size_t size);

private:
    union State {
        sha1_ctx sha1;
        sha256_ctx sha256;
        sha384_ctx sha384;
    };

    const nettle_hash* hash_;
    State outer_{}, inner_{}, state_{};
};

}  // namespace hornbill
