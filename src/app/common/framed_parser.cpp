#include "app/common/framed_parser.h"

#include <algorithm>

#include "app/common/transaction_limit.h"

namespace hornbill {

Parsed FramedParser::parse(Conversation& conversation, Direction direction, Bytes bytes) {
    if (transport_ == Transport::tcp) return parse_messages(conversation, direction, bytes);
    sides_[direction] = {};
    const Parsed parsed = parse_messages(conversation, direction, bytes);
    const bool whole = parsed.used == bytes.size() && sides_[direction].tail == 0;
    return whole ? parsed : Parsed::failure();
}

Parsed FramedParser::parse_messages(Conversation& conversation, Direction direction, Bytes bytes) {
    Side& side = sides_[direction];
    Requests& requests = conversation.requests;
    std::size_t used = 0;
    while (used < bytes.size() && !requests.switch_protocol && !requests.stop_parsing &&
           !is_overfull(conversation)) {
        const Bytes rest = after(bytes, used);
        if (side.lost) {
            if (rest.size() < front_size()) return {.used = used, .needed = front_size()};
            const std::size_t start = find_start(conversation, direction, rest);
            side.lost = start >= rest.size();
            if (side.lost && start_size() > 1)
                return {.used = bytes.size() - last(rest, start_size() - 1).size(),
                        .needed = start_size()};
            used += start;
        } else if (side.tail > 0) {
            const Bytes part = first(rest, side.tail);
            used += part.size();
            side.tail -= part.size();
            if (!side.tail_is_damaged) read_tail(conversation, direction, part, side.tail == 0);
        } else {
            const Extent extent = measure(conversation, direction, rest);
            if (extent.kind == Extent::Kind::invalid) return Parsed::failure();
            if (extent.kind == Extent::Kind::unknown || extent.head > rest.size()) {
                side.awaited = extent.size;
                return {.used = used, .needed = std::max(extent.head, rest.size() + 1)};
            }
            if (extent.size == 0) return Parsed::failure();
            side = {.tail = extent.size - extent.head};
            used += extent.head;
            if (!read_message(conversation, direction, first(rest, extent.head)))
                return Parsed::failure();
        }
    }
    return {.used = used};
}

bool FramedParser::skip_gap(Conversation& conversation, Direction direction, std::uint64_t size) {
    // A gap within one message leaves the start of the next one known.
    Side& side = sides_[direction];
    const bool in_tail = side.tail > 0 && !side.tail_is_damaged;
    const std::uint64_t known = std::max(side.awaited, side.tail);
    side = {
        .tail = known - std::min(size, known), .tail_is_damaged = !in_tail, .lost = size > known};
    note_gap(conversation, direction, in_tail ? known - side.tail : 0, !in_tail || side.tail == 0);
    return true;
}

std::size_t FramedParser::find_start(Conversation& conversation, Direction direction, Bytes bytes) {
    return measure(conversation, direction, bytes).kind == Extent::Kind::known ? 0 : bytes.size();
}

}  // namespace hornbill
