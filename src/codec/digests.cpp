#include "codec/digests.h"

namespace hornbill {
namespace {

template <std::size_t size, typename Context>
Digest<size> digest_of(Bytes bytes, void (*start)(Context*),
                       void (*add)(Context*, std::size_t, const std::uint8_t*),
                       void (*finish)(Context*, std::size_t, std::uint8_t*)) {
    Context context{};
    Digest<size> digest;
    start(&context);
    if (!bytes.empty()) add(&context, bytes.size(), as_octets(bytes.data()));
    finish(&context, size, as_octets(digest.bytes.data()));
    return digest;
}

}  // namespace

Digest<16> md5(Bytes bytes) { return digest_of<16>(bytes, md5_init, md5_update, md5_digest); }
Digest<20> sha1(Bytes bytes) { return digest_of<20>(bytes, sha1_init, sha1_update, sha1_digest); }
Digest<32> sha256(Bytes bytes) {
    return digest_of<32>(bytes, sha256_init, sha256_update, sha256_digest);
}

Digests::Digests(DigestKinds kinds) : kinds_{kinds} {
    md5_init(&md5_);
    sha1_init(&sha1_);
    sha256_init(&sha256_);
}

void Digests::add(Bytes bytes) {
    if (kinds_.md5) md5_update(&md5_, bytes.size(), as_octets(bytes.data()));
    if (kinds_.sha1) sha1_update(&sha1_, bytes.size(), as_octets(bytes.data()));
    if (kinds_.sha256) sha256_update(&sha256_, bytes.size(), as_octets(bytes.data()));
}

void Digests::finish() {
    if (kinds_.md5) md5_digest(&md5_, MD5_DIGEST_SIZE, as_octets(md5.emplace().bytes.data()));
    if (kinds_.sha1) sha1_digest(&sha1_, SHA1_DIGEST_SIZE, as_octets(sha1.emplace().bytes.data()));
    if (kinds_.sha256)
        sha256_digest(&sha256_, SHA256_DIGEST_SIZE, as_octets(sha256.emplace().bytes.data()));
}

}  // namespace hornbill
