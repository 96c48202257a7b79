// For tests: made-up Initial packets of QUIC.
#pragma once

#include <nettle/gcm.h>

#include <string>

#include "base/encoding.h"
#include "testing/tls_builder.h"

namespace hornbill::quic::made {

inline std::string unhex(std::string_view text) { return decode_hex(text).value(); }

// The client's keys in appendix A.1 of RFC 9001.
struct Keys {
    std::string start, key, nonce, header_key;
};
inline const std::string connection_id = unhex("8394c8f03e515708");
inline const Keys version_1{unhex("c000000001"), unhex("1f369613dd76d5467730efcbe3b1a22d"),
                            unhex("fa044b2f42a3fd3b46fb255c"),
                            unhex("9f50449e04a0e810283a1e9933adedd2")};

inline std::string varint(std::size_t value) { return tls::big_endian(0x80000000 | value, 4); }

inline std::string crypto(std::size_t offset, Bytes data) {
    return '\6' + varint(offset) + varint(data.size()) + std::string{data};
}

// Its packet number is 0, in one byte.
inline std::string initial(std::string frames, const Keys& keys = version_1) {
    frames += std::string(8, '\0');
    std::string header = keys.start + tls::sized(1, connection_id) + std::string(2, '\0') +
                         varint(1 + frames.size() + GCM_DIGEST_SIZE) + '\0';
    std::string tag(GCM_DIGEST_SIZE, '\0');
    gcm_aes128_ctx sealer{};
    gcm_aes128_set_key(&sealer, as_octets(keys.key.data()));
    gcm_aes128_set_iv(&sealer, keys.nonce.size(), as_octets(keys.nonce.data()));
    gcm_aes128_update(&sealer, header.size(), as_octets(header.data()));
    gcm_aes128_encrypt(&sealer, frames.size(), as_octets(frames.data()), as_octets(frames.data()));
    gcm_aes128_digest(&sealer, tag.size(), as_octets(tag.data()));
    frames += tag;

    std::string mask = frames.substr(3, AES_BLOCK_SIZE);
    aes128_ctx masker{};
    aes128_set_encrypt_key(&masker, as_octets(keys.header_key.data()));
    aes128_encrypt(&masker, mask.size(), as_octets(mask.data()), as_octets(mask.data()));
    header.front() = static_cast<char>(header.front() ^ (mask[0] & 0x0f));
    header.back() = mask[1];
    return header + frames;
}

}  // namespace hornbill::quic::made
