#include "commands/carve/pcapng_writer.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"

namespace hornbill::carve {
namespace {

constexpr std::uint32_t section_block = 0x0a0d0d0a, interface_block = 1, packet_block = 6;
constexpr std::uint16_t end_of_options = 0, comment_option = 1, resolution_option = 9;

void append_padded(ByteBuffer& out, Bytes bytes) {
    out.append(bytes);
    for (std::size_t size = bytes.size(); size % 4 != 0; ++size) out.append('\0');
}

void append_option(ByteBuffer& out, std::uint16_t code, Bytes value) {
    append_big_endian(out, code, 2);
    append_big_endian(out, value.size(), 2);
    append_padded(out, value);
}

// The whole characters that an option has room for.
Bytes fitting_part(Bytes text) {
    std::size_t size = std::min<std::size_t>(text.size(), UINT16_MAX);
    while (size > 0 && size < text.size() && utf8_length(after(text, size)) == 0) --size;
    return first(text, size);
}

}  // namespace

PcapngWriter::PcapngWriter(OpenFile& file) : file_{file} {
    constexpr std::uint32_t byte_order_magic = 0x1a2b3c4d, version = 0x0001'0000;
    constexpr std::uint64_t unknown_length = UINT64_MAX;
    append_big_endian(body_, byte_order_magic, 4);
    append_big_endian(body_, version, 4);
    append_big_endian(body_, unknown_length, 8);
    add_block(section_block, body_.view());
}

// Its times are in nanoseconds, and it has no snap length.
std::size_t PcapngWriter::interface_of(LinkType link) {
    const auto known = std::ranges::find(interfaces_, link);
    if (known != interfaces_.end()) return static_cast<std::size_t>(known - interfaces_.begin());
    body_.clear();
    append_big_endian(body_, static_cast<std::uint64_t>(link), 2);
    append_big_endian(body_, 0, 6);
    append_option(body_, resolution_option, "\x09");
    append_option(body_, end_of_options, "");
    add_block(interface_block, body_.view());
    interfaces_.push_back(link);
    return interfaces_.size() - 1;
}

void PcapngWriter::add_packet(const CapturedPacket& packet, std::span<const std::string> comments) {
    const std::size_t interface = interface_of(packet.link);
    body_.clear();
    append_big_endian(body_, interface, 4);
    const auto microseconds = static_cast<std::uint64_t>(packet.time.time_since_epoch().count());
    append_big_endian(body_, (microseconds * 1000) + packet.nanoseconds, 8);
    append_big_endian(body_, packet.bytes.size(), 4);
    append_big_endian(body_, packet.wire_size, 4);
    append_padded(body_, packet.bytes);
    for (const std::string& comment : comments)
        append_option(body_, comment_option, fitting_part(comment));
    if (!comments.empty()) append_option(body_, end_of_options, "");
    add_block(packet_block, body_.view());
}

void PcapngWriter::add_secrets(Bytes log) {
    constexpr std::uint32_t secrets_block = 10;
    body_.assign("TLSK");
    append_big_endian(body_, log.size(), 4);
    body_.append(log);
    add_block(secrets_block, body_.view());
}

void PcapngWriter::add_block(std::uint32_t type, Bytes body) {
    const std::size_t size = 12 + ((body.size() + 3) / 4 * 4);
    append_big_endian(unwritten_, type, 4);
    append_big_endian(unwritten_, size, 4);
    append_padded(unwritten_, body);
    append_big_endian(unwritten_, size, 4);
    if (unwritten_.size() >= std::size_t{1} << 20U) flush();
}

void PcapngWriter::flush() {
    file_.write(unwritten_.view());
    unwritten_.clear();
}

}  // namespace hornbill::carve
