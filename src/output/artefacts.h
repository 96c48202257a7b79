// What is written to files of its own, and is not a line of a log. A worker puts orders for it in a
// lane of its event buffer, and the writer carries them out in the one total order.
#pragma once

#include "base/cursor.h"
#include "base/encoding.h"

namespace hornbill {

struct Artefact {
    enum class Order : std::uint8_t {
        append,   // `bytes` to the file
        replace,  // the file by `bytes`, at once
        rename,   // the file to the path in `bytes`
        remove,   // the file
        packet,   // log it; `path` holds its time and link type, and `PcapPlanner` adds a stamp
        cite,     // for `PcapPlanner`: the log whose number is in `path` has a gap to fill
        miss,     // likewise: `path` has the time of a packet that the filter left out
    };

    static Artefact read(Cursor& in) {
        const auto order = static_cast<Order>(in.u8());
        const Bytes path = in.take(in.be32());
        return {order, path, in.take(in.be64())};
    }

    void write(ByteBuffer& lane) const {
        lane.append(static_cast<char>(order));
        append_big_endian(lane, path.size(), 4);
        lane.append(path);
        append_big_endian(lane, bytes.size(), 8);
        lane.append(bytes);
    }

    Order order;
    Bytes path;  // made from settings and numbers, and never from a name on the wire
    Bytes bytes{};
};

}  // namespace hornbill
