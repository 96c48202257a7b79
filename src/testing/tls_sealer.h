// For tests: one end of a TLS 1.3 connection with AES-128-GCM, and the key log of its secrets.
#pragma once

#include <nettle/gcm.h>

#include <algorithm>
#include <string>

#include "codec/hmac.h"
#include "protocol/key_log.h"
#include "testing/tls_builder.h"

namespace hornbill::tls {

// That of the connection whose hello `client_hello` makes.
inline KeyLine test_secret(Secret::Kind kind) {
    KeyLine line;
    line.random.fill('c');
    std::ranges::copy(Bytes{"time"}, line.random.begin());
    line.secret.kind = kind;
    line.secret.size = kind == Secret::Kind::master ? 48 : 32;
    std::fill_n(line.secret.bytes.begin(), line.secret.size, static_cast<char>(kind));
    return line;
}

inline std::string server_hello_for(unsigned suite, const std::string& extensions) {
    return message(2, code_list({0x0303}) + std::string(32, 's') + '\0' + code_list({suite}) +
                          '\0' + sized(2, extensions));
}

inline std::string chooses_tls13() { return extension(43, code_list({0x0304})); }
inline std::string offers_tls13() { return extension(43, sized(1, code_list({0x0304}))); }

class Sealer {
public:
    explicit Sealer(Secret::Kind kind) : secret_{test_secret(kind).secret.view()} {}

    void update_keys() {
        secret_ = first(Hmac{nettle_sha256, secret_}.expand({}, "traffic upd", 32).view(), 32);
        sequence_ = 0;
    }

    // A whole record.
    std::string seal(unsigned content, Bytes plain, std::size_t padding = 0) {
        Hmac secret{nettle_sha256, secret_};
        Hmac::Tag nonce = secret.expand({}, "iv", GCM_IV_SIZE);
        const std::string number = big_endian(sequence_++, 8);
        for (std::size_t at = 0; at < number.size(); ++at)
            nonce.bytes[4 + at] = static_cast<char>(nonce.bytes[4 + at] ^ number[at]);

        const std::string inner =
            std::string{plain} + big_endian(content, 1) + std::string(padding, '\0');
        std::string sealed = record(23, inner + std::string(GCM_DIGEST_SIZE, '\0'));
        gcm_aes128_ctx cipher;
        gcm_aes128_set_key(&cipher, as_octets(secret.expand({}, "key", 16).bytes.data()));
        gcm_aes128_set_iv(&cipher, GCM_IV_SIZE, as_octets(nonce.bytes.data()));
        gcm_aes128_update(&cipher, 5, as_octets(sealed.data()));
        gcm_aes128_encrypt(&cipher, inner.size(), as_octets(&sealed[5]), as_octets(inner.data()));
        gcm_aes128_digest(&cipher, GCM_DIGEST_SIZE, as_octets(&sealed[5 + inner.size()]));
        return sealed;
    }

private:
    std::string secret_;
    std::uint64_t sequence_ = 0;
};

}  // namespace hornbill::tls
