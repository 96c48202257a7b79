#include "app/tls/hello.h"

#include <algorithm>

#include "base/cursor.h"

namespace hornbill::tls {
namespace {

constexpr Event bad_length = "HANDSHAKE_INVALID_LENGTH";
constexpr Event repeated_name = "MULTIPLE_SNI_EXTENSIONS";

// A list of 16-bit codes.
bool add_codes(Bytes list, Codes& codes) {
    if (list.size() % 2 != 0) return false;
    if (codes.empty()) codes.reserve(list.size() / 2);
    for (Cursor in{list}; !in.empty();)
        if (const std::uint16_t code = in.be16(); !is_grease(code)) codes.push_back(code);
    return true;
}

// RFC 6066, section 3. A list holds at most one host name, and no other kind exists.
Fault read_server_name(Cursor in, Hello& hello) {
    constexpr std::size_t longest_host_name = 255;
    in.skip(2);
    if (in.u8() != 0) return Event{"INVALID_SNI_TYPE"};
    const std::size_t size = in.be16();
    if (in.overrun()) return bad_length;
    if (size == 0 || size > longest_host_name || size > in.remaining())
        return Event{"INVALID_SNI_LENGTH"};
    if (!hello.server_name.empty()) return repeated_name;
    hello.server_name.assign(in.take(size));
    return std::nullopt;
}

// RFC 7301, section 3.1
void add_protocols(Bytes list, Hello& hello) {
    for (Cursor in{list}; !in.empty();)
        if (const Bytes name = in.take(in.u8()); !name.empty()) hello.protocols.add(name);
}

// RFC 8446, section 4.2.1. A client lists its favourite first.
bool read_supported_versions(Cursor& in, Hello& hello) {
    if (hello.role == Role::server) {
        hello.extension_version = Version{in.be16()};
        return true;
    }
    Cursor list{in.take(in.u8())};
    if (list.remaining() < 2) return false;
    while (list.remaining() >= 2 && hello.extension_version == Version::unknown)
        if (const Version version{list.be16()}; is_valid(version))
            hello.extension_version = version;
    return true;
}

Fault read_extension(Extension type, Cursor in, Hello& hello) {
    if (in.empty()) return std::nullopt;
    bool sound = true;
    switch (type) {
        case Extension::server_name: return read_server_name(in, hello);
        case Extension::supported_groups:
            sound = add_codes(in.take(in.be16()), hello.groups);
            break;
        case Extension::ec_point_formats:
            for (const char format : in.take(in.u8())) hello.point_formats.push_back(octet(format));
            break;
        case Extension::signature_algorithms:
            sound = add_codes(in.take(in.be16()), hello.signature_algorithms);
            break;
        case Extension::alpn: add_protocols(in.take(in.be16()), hello); break;
        case Extension::supported_versions: sound = read_supported_versions(in, hello); break;
        default: break;
    }
    return sound && !in.overrun() ? Fault{} : bad_length;
}

Fault read_extensions(Cursor in, Hello& hello) {
    constexpr std::size_t usual_count = 24;
    hello.extensions.reserve(usual_count);
    Fault fault;
    while (!in.empty() && (!fault || fault == repeated_name)) {
        const std::uint16_t type = in.be16();
        const Cursor data{in.take(in.be16())};
        if (in.overrun()) return bad_length;
        if (const Fault found = read_extension(Extension{type}, data, hello)) fault = found;
        if (!is_grease(type) && (!fault || fault == repeated_name))
            hello.extensions.push_back(type);
    }
    hello.is_whole = true;
    return fault;
}

}  // namespace

HelloParts split_hello(Role sender, Bytes body) {
    Cursor in{body};
    HelloParts parts{.legacy_version = Version{in.be16()}, .random = in.take(Hello::random_size)};
    const bool is_client = sender == Role::client;
    const bool is_short = is_draft_layout(sender, parts.legacy_version);
    if (!is_short) parts.session_id = in.take(in.u8());
    parts.ciphers = in.take(is_client ? in.be16() : 2);
    if (!is_short) in.skip(is_client ? in.u8() : 1);  // compression
    if (in.remaining() >= 2) parts.extensions = in.take(in.be16());
    parts.is_whole = !in.overrun();
    return parts;
}

Fault Hello::read(Role sender, Bytes body) {
    const HelloParts parts = split_hello(sender, body);
    role = sender;
    legacy_version = parts.legacy_version;
    random.assign(parts.random);
    session_id.assign(parts.session_id);
    if (!add_codes(parts.ciphers, ciphers) || !parts.is_whole) return bad_length;
    return read_extensions(Cursor{parts.extensions}, *this);
}

Fault Hello::read_encrypted_extensions(Bytes body) {
    role = Role::server;
    Cursor in{body};
    return read_extensions(Cursor{in.take(in.be16())}, *this);
}

bool Hello::has(Extension extension) const {
    return std::ranges::find(extensions, static_cast<std::uint16_t>(extension)) != extensions.end();
}

Version Hello::version() const {
    if (extension_version != Version::unknown) return extension_version;
    // The final TLS 1.3 never gives its number in the old field.
    const bool early =
        legacy_version == Version::tls_1_3 ||
        (legacy_version > Version::early_draft && legacy_version < Version::draft_16);
    return early ? Version::early_draft : legacy_version;
}

Version Hello::highest_version() const {
    return role == Role::client ? std::max(legacy_version, extension_version) : legacy_version;
}

}  // namespace hornbill::tls
