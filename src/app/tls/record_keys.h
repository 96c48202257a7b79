// The protection of records (RFC 5246, section 6.2.3, and RFC 8446, section 5.2).
#pragma once

#include <optional>

#include "app/tls/record.h"
#include "app/tls/suites.h"
#include "app/tls/version.h"
#include "base/byte_buffer.h"
#include "base/direction.h"
#include "codec/hmac.h"

namespace hornbill::tls {

// A record as it was sent.
struct Sealed {
    Content content;
    Version version;
    Bytes body;
};

// One direction's keys, with the number of its next record.
class RecordKeys {
public:
    // What TLS 1.2 derives them from.
    struct Agreement {
        Bytes master_secret, client_random, server_random;
        bool encrypts_then_macs;  // RFC 7366
    };

    RecordKeys(Memory& memory, const Suite& suite, const Agreement& agreement, Direction direction);
    // For TLS 1.3.
    RecordKeys(Memory& memory, const Suite& suite, Bytes traffic_secret);

    // Those that follow a KeyUpdate.
    RecordKeys updated() const;
    // If it is the sender's next record: what it holds, with its content in `plain`.
    std::optional<Content> open(const Sealed& record, ByteBuffer& plain);

private:
    static constexpr std::size_t nonce_size = 12;
    using Nonce = Digest<nonce_size>;

    void set_key(Bytes key);
    Digest<13> additional_data(const Sealed& record, std::size_t size) const;
    bool open_aead(const Sealed& record, ByteBuffer& plain);
    bool open_cbc(const Sealed& record, ByteBuffer& plain);
    bool strip_mac(const Sealed& record, Bytes& bytes);

    const Suite* suite_;
    ByteBuffer cipher_;  // Nettle's context
    Owned<Hmac> mac_;
    Nonce iv_;
    std::optional<Hmac::Tag> traffic_secret_;  // only TLS 1.3 has one
    std::uint64_t sequence_ = 0;
    bool encrypts_then_macs_ = false;
};

}  // namespace hornbill::tls
