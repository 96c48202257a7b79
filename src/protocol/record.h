// How a protocol's transactions appear in EVE.
#pragma once

#include <functional>

#include "codec/json.h"
#include "protocol/transaction.h"

namespace hornbill {

class RecordSink {
public:
    // Starts a record with the fields that all have. Its source is the sender in `direction`.
    JsonWriter& begin(Direction direction) { return begin_as({}, direction); }
    // The same, with another `event_type` than the protocol's.
    virtual JsonWriter& begin_as(std::string_view type, Direction direction) = 0;
    virtual void end() = 0;
    // Of the packet on which the record is written.
    virtual Direction packet_direction() const = 0;

protected:
    ~RecordSink() = default;
};

// One entry under an EVE output's `types`, with its options. All workers share it.
class Recorder {
public:
    virtual ~Recorder() = default;

    // Whether to log now. If this never holds, the transaction is logged when it is complete or
    // parsing ends.
    virtual bool due(const Transaction& /*transaction*/) const { return false; }
    // Any number of records: none, for a transaction that the options filter out.
    virtual void write(const Transaction& transaction, RecordSink& sink) const = 0;
};

// Adds the protocol's object, such as `"http":{...}`, to an alert or fileinfo record.
using Describer = std::function<void(JsonWriter&, const Transaction&)>;

}  // namespace hornbill
