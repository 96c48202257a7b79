// Explicit messages of the Common Industrial Protocol (the CIP Networks Library, volume 1).
#pragma once

#include <cstdint>
#include <optional>

#include "base/cursor.h"
#include "base/pool.h"

namespace hornbill::enip {

// A step of a path that names something by its number (appendix C-1.4.2).
struct LogicalSegment {
    enum class Kind : std::uint8_t { class_id = 8, instance = 9, attribute = 12 };

    // The next one, past any ports, names and keys. A faulty segment overruns the cursor.
    static std::optional<LogicalSegment> find(Cursor& path);

    Kind kind() const { return Kind{static_cast<std::uint8_t>(type >> 2U)}; }

    std::uint8_t type;
    std::uint32_t value;
};

// A request or response, as views of its bytes.
struct CipMessage {
    enum class Place : std::uint8_t {
        item,    // it fills a data item
        listed,  // it is in a Multiple Service Packet that fills one
        deeper,
    };

    template <typename Holds>
    bool any_in_path(LogicalSegment::Kind kind, Holds holds) const {
        Cursor in{path};
        while (const auto segment = LogicalSegment::find(in))
            if (segment->kind() == kind && holds(segment->value)) return true;
        return false;
    }
    template <typename Holds>
    bool any_attribute(Holds holds) const {
        for (Cursor in{attributes}; !in.empty();)
            if (holds(in.le16())) return true;
        return any_in_path(LogicalSegment::Kind::attribute, holds);
    }

    Place place = Place::item;
    bool is_response = false;
    std::uint8_t service = 0, status = 0;
    Bytes head;  // up to its data
    Bytes path, attributes, extended_status;
    Bytes data;
};

// Appends a message, and then those within it, level by level. Returns false if any is malformed.
bool read_cip(Bytes bytes, PoolVector<CipMessage>& messages);

}  // namespace hornbill::enip
