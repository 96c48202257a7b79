#include "app/tls/record_keys.h"

#include <nettle/aes.h>
#include <nettle/cbc.h>
#include <nettle/ccm.h>

#include <algorithm>

namespace hornbill::tls {
namespace {

constexpr std::size_t salt_size = 4, sequence_size = 8;

const nettle_cipher& aes_of(const Suite& suite) {
    return suite.key_size == AES128_KEY_SIZE ? nettle_aes128 : nettle_aes256;
}

// Null for the modes that Nettle builds on a bare cipher.
const nettle_aead* aead_of(const Suite& suite) {
    if (suite.mode == Suite::Mode::chacha) return &nettle_chacha_poly1305;
    if (suite.mode != Suite::Mode::gcm) return nullptr;
    return suite.key_size == AES128_KEY_SIZE ? &nettle_gcm_aes128 : &nettle_gcm_aes256;
}

void xor_number(std::span<char> field, std::uint64_t number) {
    for (auto byte = field.rbegin(); byte != field.rend(); ++byte, number >>= 8U)
        *byte = static_cast<char>(octet(*byte) ^ (number & 0xffU));
}

// RFC 5246, sections 5 and 6.3
ByteBuffer key_block(Memory& memory, const Suite& suite, const RecordKeys::Agreement& agreement,
                     std::size_t size) {
    Hmac prf{*suite.hash, agreement.master_secret};
    const auto sign_seed_after = [&](Bytes start) {
        return prf.sign({start, "key expansion", agreement.server_random, agreement.client_random});
    };
    ByteBuffer block{memory};
    for (Hmac::Tag link = sign_seed_after({}); block.size() < size;) {
        const Bytes start = first(link.view(), prf.size());
        block.append(first(sign_seed_after(start).view(), prf.size()));
        link = prf.sign({start});
    }
    return block;
}

// RFC 5246, section 6.2.3.2
bool strip_padding(Bytes& bytes) {
    if (bytes.empty()) return false;
    const char value = bytes.back();
    const std::size_t size = octet(value) + std::size_t{1};
    if (size > bytes.size() || last(bytes, size).find_first_not_of(value) != Bytes::npos)
        return false;
    bytes.remove_suffix(size);
    return true;
}

}  // namespace

RecordKeys::RecordKeys(Memory& memory, const Suite& suite, const Agreement& agreement,
                       Direction direction)
    : suite_{&suite}, cipher_{memory}, encrypts_then_macs_{agreement.encrypts_then_macs} {
    const std::size_t mac_size = suite.mac != nullptr ? suite.mac->digest_size : 0;
    const std::size_t iv_size = suite.mode == Suite::Mode::chacha ? nonce_size : salt_size;
    const ByteBuffer block =
        key_block(memory, suite, agreement, 2 * (mac_size + suite.key_size + iv_size));
    Bytes rest = block.view();
    const auto take_own = [&](std::size_t size) {
        const Bytes own = first(after(rest, direction == Direction::to_server ? 0 : size), size);
        rest = after(rest, 2 * size);
        return own;
    };
    if (mac_size > 0) mac_ = make_owned<Hmac>(memory, *suite.mac, take_own(mac_size));
    set_key(take_own(suite.key_size));
    std::ranges::copy(take_own(iv_size), iv_.bytes.begin());
}

// RFC 8446, section 7.3
RecordKeys::RecordKeys(Memory& memory, const Suite& suite, Bytes traffic_secret)
    : suite_{&suite}, cipher_{memory} {
    std::ranges::copy(traffic_secret, traffic_secret_.emplace().bytes.begin());
    Hmac secret{*suite.hash, traffic_secret};
    set_key(secret.expand({}, "key", suite.key_size).view());
    std::ranges::copy(first(secret.expand({}, "iv", nonce_size).view(), nonce_size),
                      iv_.bytes.begin());
}

// RFC 8446, section 7.2
RecordKeys RecordKeys::updated() const {
    const std::size_t size = suite_->hash->digest_size;
    Hmac secret{*suite_->hash, first(traffic_secret_.value_or(Hmac::Tag{}).view(), size)};
    return {cipher_.memory(), *suite_, first(secret.expand({}, "traffic upd", size).view(), size)};
}

void RecordKeys::set_key(Bytes key) {
    const nettle_aead* aead = aead_of(*suite_);
    const nettle_cipher& aes = aes_of(*suite_);
    const std::size_t size = aead != nullptr ? aead->context_size : aes.context_size;
    nettle_set_key_func* set =
        suite_->mode == Suite::Mode::cbc ? aes.set_decrypt_key : aes.set_encrypt_key;
    if (aead != nullptr) set = aead->set_decrypt_key;
    set(cipher_.room(size).data(), as_octets(key.data()));
    cipher_.commit(size);
}

std::optional<Content> RecordKeys::open(const Sealed& record, ByteBuffer& plain) {
    plain.clear();
    if (!(mac_ ? open_cbc(record, plain) : open_aead(record, plain))) return std::nullopt;
    Content content = record.content;
    if (traffic_secret_) {
        // The true type follows the content, and then any number of zeros.
        const std::size_t size = plain.view().find_last_not_of('\0');
        if (size == Bytes::npos) return std::nullopt;
        content = Content{octet(plain.view()[size])};
        plain.truncate(size);
    }
    ++sequence_;
    return content;
}

// The record's number, and its header with this size.
Digest<13> RecordKeys::additional_data(const Sealed& record, std::size_t size) const {
    Digest<13> data;
    const std::span<char> fields{data.bytes};
    xor_number(fields.first(sequence_size), sequence_);
    fields[sequence_size] = static_cast<char>(record.content);
    xor_number(fields.subspan(sequence_size + 1, 2), static_cast<std::uint16_t>(record.version));
    xor_number(fields.last(2), size);
    return data;
}

bool RecordKeys::open_aead(const Sealed& record, ByteBuffer& plain) {
    // With AES, TLS 1.2 sends the end of the nonce (RFC 5288, section 3).
    const bool sends_nonce = !traffic_secret_ && suite_->mode != Suite::Mode::chacha;
    const Bytes sent = first(record.body, sends_nonce ? sequence_size : 0);
    const Bytes sealed = after(record.body, sent.size());
    const std::size_t tag_size = suite_->mode == Suite::Mode::ccm_8 ? 8 : 16;
    if (sealed.size() < tag_size) return false;
    const std::size_t size = sealed.size() - tag_size;

    Nonce nonce = iv_;
    const std::span<char> varying = std::span{nonce.bytes}.last(sequence_size);
    std::ranges::copy(sent, varying.begin());
    if (!sends_nonce) xor_number(varying, sequence_);
    const auto header = additional_data(record, traffic_secret_ ? record.body.size() : size);
    const Bytes additional = after(header.view(), traffic_secret_ ? sequence_size : 0);

    void* context = cipher_.writable().data();
    std::uint8_t* out = as_octets(plain.room(size + 1).data());
    plain.commit(size);
    const nettle_aead* aead = aead_of(*suite_);
    if (aead == nullptr)
        return ccm_decrypt_message(context, aes_of(*suite_).encrypt, nonce_size,
                                   as_octets(nonce.bytes.data()), additional.size(),
                                   as_octets(additional.data()), tag_size, size, out,
                                   as_octets(sealed.data())) != 0;
    Digest<16> tag;
    aead->set_nonce(context, as_octets(nonce.bytes.data()));
    aead->update(context, additional.size(), as_octets(additional.data()));
    aead->decrypt(context, size, out, as_octets(sealed.data()));
    aead->digest(context, tag_size, as_octets(tag.bytes.data()));
    return tag.view() == after(sealed, size);
}

bool RecordKeys::open_cbc(const Sealed& record, ByteBuffer& plain) {
    Bytes sealed = record.body;
    if (encrypts_then_macs_ && !strip_mac(record, sealed)) return false;
    if (sealed.size() <= AES_BLOCK_SIZE || sealed.size() % AES_BLOCK_SIZE != 0) return false;
    Digest<AES_BLOCK_SIZE> iv;
    std::ranges::copy(first(sealed, AES_BLOCK_SIZE), iv.bytes.begin());
    sealed.remove_prefix(AES_BLOCK_SIZE);
    cbc_decrypt(cipher_.view().data(), aes_of(*suite_).decrypt, AES_BLOCK_SIZE,
                as_octets(iv.bytes.data()), sealed.size(),
                as_octets(plain.room(sealed.size()).data()), as_octets(sealed.data()));
    plain.commit(sealed.size());

    Bytes content = plain.view();
    if (!strip_padding(content) || (!encrypts_then_macs_ && !strip_mac(record, content)))
        return false;
    plain.truncate(content.size());
    return true;
}

// Returns whether it was right.
bool RecordKeys::strip_mac(const Sealed& record, Bytes& bytes) {
    if (bytes.size() < mac_->size()) return false;
    const Bytes sent = last(bytes, mac_->size());
    bytes.remove_suffix(sent.size());
    const Hmac::Tag tag = mac_->sign({additional_data(record, bytes.size()).view(), bytes});
    return tag.view().starts_with(sent);
}

}  // namespace hornbill::tls
