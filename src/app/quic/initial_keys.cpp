#include "app/quic/initial_keys.h"

#include <nettle/gcm.h>

#include <algorithm>

namespace hornbill::quic {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t key_size = AES128_KEY_SIZE;
constexpr std::size_t longest_number = 4;

// Empty for an unknown version.
constexpr Bytes salt_of(Version version) {
    using enum Version;
    if (version == v1 || version == draft_33 || version == draft_34)
        return "\x38\x76\x2c\xf7\xf5\x59\x34\xb3\x4d\x17\x9a\xe6\xa4\xc8\x0c\xad\xcc\xbb\x7f\x0a"sv;
    if (version == v2)
        return "\x0d\xed\xe3\xde\xf7\x00\xa6\xdb\x81\x93\x81\xbe\x6e\x26\x9d\xcb\xf9\xbd\x2e\xd9"sv;
    if (version >= draft_29 && version < draft_33)
        return "\xaf\xbf\xec\x28\x99\x93\xd2\x4c\x9e\x97\x86\xf1\x9c\x61\x11\xe0\x43\x90\xa8\x99"sv;
    if (version == mvfst || (version >= draft_23 && version < draft_29))
        return "\xc3\xee\xf7\x12\xc7\x2e\xbb\x5a\x11\xa7\xd2\x43\x2b\xb4\x63\x65\xbe\xf9\xf5\x02"sv;
    if (version == q050)
        return "\x50\x45\x74\xef\xd0\x66\xfe\x2f\x9d\x94\x5c\xfc\xdb\xd3\xa7\xf0\xd3\xb5\x6b\x45"sv;
    return {};
}

// RFC 9001, section 5.4.3
Digest<AES_BLOCK_SIZE> header_mask(Bytes key, Bytes sample) {
    aes128_ctx cipher{};
    aes128_set_encrypt_key(&cipher, as_octets(key.data()));
    Digest<AES_BLOCK_SIZE> mask;
    aes128_encrypt(&cipher, AES_BLOCK_SIZE, as_octets(mask.bytes.data()), as_octets(sample.data()));
    return mask;
}

void mix_into(std::span<char> target, Bytes bytes) {
    std::ranges::transform(target, bytes, target.begin(),
                           [](char a, char b) { return static_cast<char>(a ^ b); });
}

}  // namespace

std::optional<InitialKeys> InitialKeys::derive(const Header& header) {
    const Bytes salt = salt_of(header.version);
    if (salt.empty()) return std::nullopt;
    const Bytes prefix = header.version == Version::v2 ? "quicv2 " : "quic ";
    constexpr PerDirection<Bytes> senders{"client ", "server "};
    const auto key_of = [](const Hmac::Tag& tag) {
        return Hmac{nettle_sha256, first(tag.view(), SHA256_DIGEST_SIZE)};
    };
    Hmac initial = key_of(Hmac{nettle_sha256, salt}.sign({header.destination_id}));
    InitialKeys derived;
    for (const Direction direction : both_directions) {
        Hmac secret = key_of(initial.expand(senders[direction], "in", SHA256_DIGEST_SIZE));
        derived.keys_[direction] = {.packet = secret.expand(prefix, "key", key_size),
                                    .nonce = secret.expand(prefix, "iv", GCM_IV_SIZE),
                                    .header = secret.expand(prefix, "hp", key_size)};
    }
    return derived;
}

bool InitialKeys::open(Direction direction, const Header& header, ByteBuffer& plain) const {
    const Keys& keys = keys_[direction];
    const Bytes sample = after(header.payload, longest_number);
    if (sample.size() < AES_BLOCK_SIZE) return false;
    const auto mask = header_mask(keys.header.view(), sample);

    // The header is authenticated as it was before its flags and packet number were masked.
    plain.assign(header.bytes);
    char& flags = plain.writable().front();
    flags = static_cast<char>(flags ^ (mask.bytes[0] & 0x0f));
    const std::size_t number_size = (octet(flags) & 3U) + 1;
    plain.append(first(header.payload, number_size));
    mix_into(plain.writable().last(number_size), after(mask.view(), 1));
    Hmac::Tag nonce = keys.nonce;
    mix_into(std::span{nonce.bytes}.first(GCM_IV_SIZE).last(number_size),
             last(plain.view(), number_size));

    gcm_aes128_ctx cipher;
    gcm_aes128_set_key(&cipher, as_octets(keys.packet.bytes.data()));
    gcm_aes128_set_iv(&cipher, GCM_IV_SIZE, as_octets(nonce.bytes.data()));
    gcm_aes128_update(&cipher, plain.size(), as_octets(plain.view().data()));
    const Bytes sealed = after(header.payload, number_size);
    const std::size_t size = sealed.size() - GCM_DIGEST_SIZE;
    plain.clear();
    gcm_aes128_decrypt(&cipher, size, as_octets(plain.room(size).data()), as_octets(sealed.data()));
    plain.commit(size);
    Digest<GCM_DIGEST_SIZE> tag;
    gcm_aes128_digest(&cipher, GCM_DIGEST_SIZE, as_octets(tag.bytes.data()));
    return tag.view() == after(sealed, size);
}

}  // namespace hornbill::quic
