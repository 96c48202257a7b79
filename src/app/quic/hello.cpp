#include "app/quic/hello.h"

#include <algorithm>

#include "base/encoding.h"
#include "codec/digests.h"

namespace hornbill::quic {
namespace {

using namespace std::string_view_literals;

// QUIC has no use for the old field, and goes by the highest version that is offered.
void compute_ja4(tls::Hello& hello, Packet& packet) {
    const tls::Version legacy_version = std::exchange(hello.legacy_version, tls::Version::unknown);
    for_each_extension(packet.extensions.view(), [&](tls::Extension type, Bytes data) {
        if (type != tls::Extension::supported_versions) return;
        for_each_code(listed_versions(data), [&](std::uint16_t code) {
            if (!tls::is_grease(code))
                hello.extension_version = std::max(hello.extension_version, tls::Version{code});
        });
    });
    tls::append_ja4(packet.ja4, hello, tls::Carrier::quic);
    hello.legacy_version = legacy_version;
}

// Over QUIC Suricata leaves GREASE in, and the hashes in rules have to match its own.
void compute_ja3(tls::Hello& hello, const tls::HelloParts& parts, Packet& packet) {
    hello.ciphers.clear();
    hello.extensions.clear();
    hello.groups.clear();
    for_each_code(parts.ciphers, [&](std::uint16_t code) { hello.ciphers.push_back(code); });
    for_each_extension(parts.extensions, [&](tls::Extension type, Bytes data) {
        hello.extensions.push_back(static_cast<std::uint16_t>(type));
        if (type == tls::Extension::supported_groups)
            for_each_code(after(data, 2),
                          [&](std::uint16_t code) { hello.groups.push_back(code); });
    });
    packet.ja3.compute(hello);
}

// CYU (github.com/salesforce/GQUIC_Protocol_Analyzer): the version, and the tags in their order.
void add_cyu(Bytes index, Packet& packet) {
    const auto version = static_cast<std::uint32_t>(
        packet.version == Version::q045 ? Version::q044 : packet.version);
    packet.cyu_strings.compose([&](ByteBuffer& out) {
        append_big_endian(out, version, 2);  // its last two digits
        out.append(',');
        for (Cursor in{index}; !in.empty(); in.skip(4)) {
            if (in.remaining() < index.size()) out.append('-');
            const Bytes tag = in.take(4);
            out.append(first(tag, tag.find('\0')));
        }
    });
    const Bytes string = packet.cyu_strings[packet.cyu_strings.size() - 1];
    packet.cyu_hashes.compose([&](ByteBuffer& out) { append_hex(out, md5(string).view()); });
}

}  // namespace

bool read_tls_hello(std::uint8_t type, Bytes body, Packet& packet) {
    constexpr std::uint8_t client_hello = 1;
    constexpr std::uint8_t server_hello = 2;
    if (type != client_hello && type != server_hello) return false;
    const tls::Role role = type == client_hello ? tls::Role::client : tls::Role::server;
    const tls::HelloParts parts = tls::split_hello(role, body);
    if (!parts.is_whole) return false;

    tls::Hello hello{packet.memory()};
    if (hello.read(role, body)) packet.raise("error_on_data");
    packet.extensions.assign(parts.extensions);
    if (!hello.server_name.empty()) packet.server_name.emplace(std::move(hello.server_name));
    if (role == tls::Role::client) compute_ja4(hello, packet);
    compute_ja3(hello, parts, packet);
    return true;
}

// Each entry of the index is a tag, and the offset at which its value ends.
void read_gquic_hello(Bytes data, Packet& packet) {
    constexpr std::size_t entry_size = 8;
    Cursor in{data};
    if (in.take(4) != "CHLO") return;
    const std::size_t count = in.le16();
    in.skip(2);
    const Bytes index = in.take(count * entry_size);
    std::optional<Bytes> server_name;
    std::optional<Bytes> user_agent;
    std::uint32_t start = 0;
    for (Cursor entries{index}; !entries.empty();) {
        const Bytes tag = entries.take(4);
        const std::uint32_t end = entries.le32();
        if (end < start) return;
        const Bytes value = in.take(end - std::exchange(start, end));
        if (tag == "SNI\0"sv) server_name = value;
        if (tag == "UAID") user_agent = value;
    }
    if (in.overrun() || !in.empty()) return;

    if (server_name) packet.server_name.emplace(packet.memory(), *server_name);
    if (user_agent) packet.user_agent.emplace(packet.memory(), *user_agent);
    if (is_gquic(packet.version)) add_cyu(index, packet);
}

}  // namespace hornbill::quic
