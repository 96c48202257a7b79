#include "app/enip/cip.h"

#include <algorithm>

namespace hornbill::enip {
namespace {

constexpr std::uint8_t get_attribute_list = 0x03, set_attribute_list = 0x04,
                       multiple_service_packet = 0x0a, unconnected_send = 0x52;
constexpr std::uint32_t connection_manager = 6;

void skip_padded(Cursor& in, std::size_t size) { in.skip(size + (size % 2)); }

// Appendix C-1.4. The type has been read.
void skip_segment(Cursor& in, unsigned type) {
    constexpr unsigned electronic_key = 0x34, simple_data = 0x80, extended_symbol = 0x91;
    constexpr unsigned port = 0, network = 2, symbol = 3;
    const unsigned family = type >> 5U;
    const bool is_long = (type & 0x10U) != 0;
    if (type == electronic_key) {
        in.skip(9);
    } else if (type == extended_symbol) {
        skip_padded(in, in.u8());
    } else if (type == simple_data || (family == network && is_long)) {
        in.skip(std::size_t{in.u8()} * 2);
    } else if (family == network) {
        in.skip(1);
    } else if (family == port) {
        const std::size_t link_size = is_long ? in.u8() : 0U;
        const std::size_t port_size = (type & 0x0fU) == 0x0f ? 2 : 0;
        skip_padded(in, port_size + link_size);
        in.skip(is_long ? 0 : 1);
    } else if (family == symbol && (type & 0x1fU) != 0) {
        in.skip((type & 0x1fU) | 1U);
    } else {
        in.skip(SIZE_MAX);
    }
}

bool read_request(Cursor& in, CipMessage& message) {
    message.path = in.take(std::size_t{in.u8()} * 2);
    if (message.service == get_attribute_list)
        message.attributes = in.take(std::size_t{in.le16()} * 2);
    // The size of each value depends on its class, so only the first number can be found.
    if (message.service == set_attribute_list && in.le16() > 0) message.attributes = in.take(2);
    Cursor path{message.path};
    while (LogicalSegment::find(path)) {
    }
    return !path.overrun();
}

bool read_one(Bytes bytes, CipMessage::Place place, PoolVector<CipMessage>& messages) {
    Cursor in{bytes};
    const std::uint8_t code = in.u8();
    CipMessage message;
    message.place = place;
    message.is_response = (code & 0x80U) != 0;
    message.service = code & 0x7fU;
    bool is_sound = true;
    if (message.is_response) {
        in.skip(1);
        message.status = in.u8();
        message.extended_status = in.take(std::size_t{in.u8()} * 2);
    } else {
        is_sound = read_request(in, message);
    }
    message.data = in.rest();
    message.head = first(bytes, bytes.size() - in.remaining());
    if (bytes.empty()) return false;
    // Even a request that is cut short has shown its service.
    if (!in.overrun() || !message.is_response) messages.push_back(message);
    return is_sound && !in.overrun();
}

// Each message ends where the next starts, so that no byte is read twice.
bool read_listed(Bytes data, CipMessage::Place place, PoolVector<CipMessage>& messages) {
    Cursor in{data};
    Cursor table{in.take(std::size_t{in.le16()} * 2)};
    PoolVector<std::size_t> offsets{messages.get_allocator()};
    while (!table.empty()) offsets.push_back(table.le16());
    std::ranges::sort(offsets);
    offsets.push_back(data.size());
    const std::size_t table_end = data.size() - in.remaining();
    bool is_sound = !in.overrun();
    for (std::size_t index = 0; index + 1 < offsets.size(); ++index) {
        const Bytes bytes = after(first(data, offsets[index + 1]), offsets[index]);
        is_sound = offsets[index] >= table_end && read_one(bytes, place, messages) && is_sound;
    }
    return is_sound;
}

bool read_within(const CipMessage& outer, PoolVector<CipMessage>& messages) {
    using enum CipMessage::Place;
    // A response that refuses the whole packet has no list.
    if (outer.service == multiple_service_packet && !(outer.data.empty() && outer.status != 0))
        return read_listed(outer.data, outer.place == item ? listed : deeper, messages);
    if (outer.service != unconnected_send ||
        !outer.any_in_path(LogicalSegment::Kind::class_id,
                           [](std::uint32_t id) { return id == connection_manager; }))
        return true;
    Cursor in{after(outer.data, 2)};  // the timeout
    return read_one(in.take(in.le16()), deeper, messages);
}

}  // namespace

std::optional<LogicalSegment> LogicalSegment::find(Cursor& path) {
    constexpr unsigned logical = 1, special = 13;
    while (!path.empty()) {
        LogicalSegment segment{.type = path.u8(), .value = 0};
        const unsigned format = segment.type & 3U;
        if (segment.type >> 5U != logical || segment.type >> 2U == special || format == 3) {
            skip_segment(path, segment.type);
            continue;
        }
        segment.value = path.u8();  // or padding
        if (format != 0) segment.value = format == 1 ? path.le16() : path.le32();
        if (!path.overrun()) return segment;
    }
    return std::nullopt;
}

bool read_cip(Bytes bytes, PoolVector<CipMessage>& messages) {
    std::size_t next = messages.size();
    bool is_sound = read_one(bytes, CipMessage::Place::item, messages);
    // A copy, since the vector grows.
    for (; next < messages.size(); ++next)
        is_sound = read_within(CipMessage{messages[next]}, messages) && is_sound;
    return is_sound;
}

}  // namespace hornbill::enip
