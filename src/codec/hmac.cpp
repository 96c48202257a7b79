#include "codec/hmac.h"

#include <nettle/hmac.h>

namespace hornbill {

Hmac::Hmac(const nettle_hash& hash, Bytes key) : hash_{&hash} {
    hmac_set_key(&outer_, &inner_, &state_, hash_, key.size(), as_octets(key.data()));
}

Hmac::Tag Hmac::sign(std::initializer_list<Bytes> parts) {
    for (const Bytes part : parts)
        if (!part.empty()) hmac_update(&state_, hash_, part.size(), as_octets(part.data()));
    Tag tag;
    hmac_digest(&outer_, &inner_, &state_, hash_, size(), as_octets(tag.bytes.data()));
    return tag;
}

Hmac::Tag Hmac::expand(Bytes prefix, Bytes label, std::size_t size) {
    using namespace std::string_view_literals;
    constexpr Bytes domain = "tls13 ";
    const std::array lengths{'\0', static_cast<char>(size),
                             static_cast<char>(domain.size() + prefix.size() + label.size())};
    return sign({{lengths.data(), lengths.size()}, domain, prefix, label, "\0\1"sv});
}

}  // namespace hornbill
