#include "capture/file/foreign_formats.h"

#include <fmt/core.h>

#include <array>

#include "base/cursor.h"

namespace hornbill {
namespace {

struct ForeignFormat {
    std::size_t offset;
    Bytes magic;
    std::string_view what, cure;
};

constexpr std::string_view with_editcap = "convert it with: editcap -F pcapng FILE NEW.pcapng";
constexpr std::string_view with_tls_keys = "name it with --tls-keys";

constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {0, {"snoop\0\0\0", 8}, "a snoop capture", with_editcap},
    {0, "GMBU", "a NetMon capture", with_editcap},
    {0, "RTSS", "a NetMon capture", with_editcap},
    {0, {"XCP\0", 4}, "a Sniffer capture", with_editcap},
    {0, "TRSNIFF", "a Sniffer capture", with_editcap},
    {0, "\x7fver", "an OmniPeek capture", with_editcap},
    {0, "PK\x03\x04", "a zip archive", "unpack it with: unzip FILE"},
    {0, "PK\x05\x06", "a zip archive", "unpack it with: unzip FILE"},
    {257, "ustar", "a tar archive", "unpack it with: tar -xf FILE"},
    {0, "7z\xbc\xaf", "a 7-Zip archive", "unpack it with: 7z x FILE"},
    {0, "Rar!\x1a", "a RAR archive", "unpack it with: unrar x FILE"},
    {0, "CLIENT_", "a key log", with_tls_keys},
    {0, "SERVER_HANDSHAKE", "a key log", with_tls_keys},
    {0, "# SSL/TLS secrets", "a key log", with_tls_keys},
    {0, "# TLS secrets", "a key log", with_tls_keys},
    {0, "\x1f\x8b", "compressed twice", "unpack it first"},
});

// ERF has no file header. A record starts with a time, a type, flags, its size and a count of
// lost packets.
bool looks_like_erf(Bytes start) {
    constexpr unsigned last_type = 29, header_size = 16;
    Cursor in{after(start, 8)};
    const unsigned type = in.u8() & 0x7fU;
    in.skip(1);
    const std::uint16_t size = in.be16();
    const std::uint16_t lost = in.be16();
    return !in.overrun() && type >= 1 && type <= last_type && size >= header_size &&
           lost <= UINT8_MAX;
}

}  // namespace

std::string describe_foreign_format(Bytes start) {
    constexpr std::string_view verdict = "is not a pcap or pcapng capture";
    for (const auto& [offset, magic, what, cure] : foreign_formats)
        if (after(start, offset).starts_with(magic))
            return fmt::format("{}, but {}; {}", verdict, what, cure);
    if (looks_like_erf(start))
        return fmt::format("{}, but looks like ERF; {}", verdict, with_editcap);
    return std::string{verdict};
}

}  // namespace hornbill
