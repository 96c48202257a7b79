// ClientHello and ServerHello (RFC 8446, sections 4.1.2 and 4.1.3).
#pragma once

#include <array>
#include <cstdint>

#include "app/common/byte_list.h"
#include "app/tls/events.h"
#include "app/tls/version.h"

namespace hornbill::tls {

enum class Role : std::uint8_t { client, server };

enum class Extension : std::uint16_t {
    server_name = 0,
    supported_groups = 10,
    ec_point_formats = 11,
    signature_algorithms = 13,
    alpn = 16,
    encrypt_then_mac = 22,
    session_ticket = 35,
    early_data = 42,
    supported_versions = 43,
};

// Values that clients send only to keep servers tolerant (RFC 8701).
constexpr bool is_grease(std::uint16_t value) {
    return (value & 0x0f0fU) == 0x0a0a && value >> 8U == (value & 0xffU);
}

// A ServerHello from before TLS 1.3 was made to look like 1.2, in its 22nd draft.
constexpr bool is_draft_layout(Role sender, Version legacy_version) {
    return sender == Role::server &&
           (legacy_version == Version::tls_1_3 || is_draft(legacy_version));
}

// Views of a message's body. Those that it is too short for are empty.
struct HelloParts {
    Version legacy_version;
    Bytes random, session_id{}, ciphers{}, extensions{};
    bool is_whole = false;
};

HelloParts split_hello(Role sender, Bytes body);

// In the order in which they were sent, without GREASE.
using Codes = PoolVector<std::uint16_t>;

struct Hello {
    static constexpr std::size_t random_size = 32;

    explicit Hello(Memory& memory)
        : random{memory},
          session_id{memory},
          server_name{memory},
          protocols{memory},
          ciphers{&memory},
          extensions{&memory},
          groups{&memory},
          point_formats{&memory},
          signature_algorithms{&memory} {}

    // Reads a message's body into a new Hello, as far as it is sound.
    Fault read(Role sender, Bytes body);

    // The same for EncryptedExtensions, which in TLS 1.3 has the rest of the server's.
    Fault read_encrypted_extensions(Bytes body);

    bool has(Extension extension) const;
    // The one that the client likes best, or that the server chose.
    Version version() const;
    // What fingerprints and the `*_handshake` logs call the version.
    Version highest_version() const;
    bool has_draft_layout() const { return is_draft_layout(role, legacy_version); }

    Role role = Role::client;
    // A fault inside one extension only hides those after it.
    bool is_whole = false;
    Version legacy_version = Version::unknown;
    Version extension_version = Version::unknown;  // from supported_versions
    ByteBuffer random;
    ByteBuffer session_id;
    ByteBuffer server_name;
    ByteList protocols;  // of ALPN
    Codes ciphers;
    Codes extensions;
    Codes groups;
    Codes point_formats;
    Codes signature_algorithms;
};

}  // namespace hornbill::tls
