#include "base/digests.h"

namespace hornbill {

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
