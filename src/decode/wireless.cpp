// IEEE 802.11 data frames, and the radio headers that captures put before them.
#include "decode/headers.h"

namespace hornbill {
namespace {

// 802.11 has no events of its own, so it borrows Ethernet's.
DecodeStep reject_short_frame(Packet& packet) { return reject(packet, "ethernet.pkt_too_small"); }

// The Flags field, which follows the presence bitmaps and an aligned TSFT (radiotap.org).
std::uint8_t radiotap_flags(Bytes header) {
    Cursor in{after(header, 4)};
    const std::uint32_t present = in.le32();
    for (std::uint32_t bitmap = present; bitmap >> 31U != 0;) bitmap = in.le32();
    if ((present & 1U) != 0) in.skip(8 + ((header.size() - in.remaining()) % 8));
    return (present & 2U) != 0 ? in.u8() : 0;
}

// IEEE 802.11-2020, 9.3.2.1. Some drivers pad the header to a multiple of four bytes.
DecodeStep decode_wireless_frame(Bytes bytes, bool padded, Packet& packet) {
    constexpr std::uint8_t more_fragments = 0x04, is_protected = 0x40;
    Cursor in{bytes};
    const std::uint8_t kind = in.u8();
    const std::uint8_t flags = in.u8();
    if (in.overrun()) return reject_short_frame(packet);
    const bool has_data = (kind & 0x4fU) == 0x08;
    if (!has_data) return {};

    in.skip(20);
    const bool later_fragment = (in.le16() & 0xfU) != 0;
    if ((flags & 3U) == 3) in.skip(6);  // a fourth address
    const bool has_qos = (kind & 0x80U) != 0;
    const bool aggregated = has_qos && (in.le16() & 0x80U) != 0;
    if (has_qos && (flags & 0x80U) != 0) in.skip(4);  // HT Control
    if (padded) in.skip((bytes.size() - in.remaining()) % 4);
    if (aggregated) in.skip(12);  // the addresses of the first subframe
    const std::size_t size = aggregated ? in.be16() : in.remaining();
    if (in.overrun()) return reject_short_frame(packet);

    // The Protected flag is no guide: drivers leave it set on frames that they have decrypted.
    const std::optional<Typed> content = later_fragment ? std::nullopt : inside_llc(in.rest());
    if (!content && (flags & is_protected) != 0) {
        packet.undecoded = {Undecoded::Kind::encrypted_wifi};
    } else if (later_fragment || (flags & more_fragments) != 0 ||
               in.remaining() > size + ethernet_header_size) {
        packet.undecoded = {Undecoded::Kind::split_or_joined_wifi};
    }
    if (content) return follow_ether_type(content->type, content->rest, packet);
    packet.headers.raise("unknown_ethertype");
    return {};
}

}  // namespace

DecodeStep decode_ppi(Bytes bytes, Packet& packet) {
    Cursor in{after(bytes, 2)};
    const std::uint16_t size = in.le16();
    const auto link = static_cast<LinkType>(in.le16());
    if (size < 8 || size > bytes.size()) return reject_short_frame(packet);
    return {first_header_or_give_up(link, packet), after(bytes, size)};
}

// Also the AVS header, which drivers write under either link type.
DecodeStep decode_prism(Bytes bytes, Packet& packet) {
    Cursor in{after(bytes, 4)};
    const bool big_endian = in.rest().starts_with('\0');
    const std::uint32_t size = big_endian ? in.be32() : in.le32();
    if (size < 8 || size > bytes.size()) return reject_short_frame(packet);
    return {Header::ieee802_11, after(bytes, size)};
}

DecodeStep decode_radiotap(Bytes bytes, Packet& packet) {
    constexpr std::uint8_t padded = 0x20, failed_fcs = 0x40;
    const std::uint16_t size = Cursor{after(bytes, 2)}.le16();
    if (size < 8 || size > bytes.size()) return reject_short_frame(packet);
    const std::uint8_t flags = radiotap_flags(first(bytes, size));
    if ((flags & failed_fcs) != 0) {  // the receiver did not take it either
        packet.headers.raise("invalid");
        return {};
    }
    return decode_wireless_frame(after(bytes, size), (flags & padded) != 0, packet);
}

DecodeStep decode_ieee802_11(Bytes bytes, Packet& packet) {
    return decode_wireless_frame(bytes, false, packet);
}

}  // namespace hornbill
