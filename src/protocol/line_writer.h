// How a protocol's transactions appear in a log of plain lines, such as http.log.
#pragma once

#include <string_view>

#include "base/byte_buffer.h"
#include "protocol/transaction.h"

namespace hornbill {

// `%{name}letter` in a format. The log itself fills in the times and addresses, of which `%T` is
// the time as fast.log has it.
struct Conversion {
    char letter;
    std::string_view name;
    std::size_t most_bytes;
};

// All workers share it.
class LineWriter {
public:
    virtual ~LineWriter() = default;

    // For a log without a `customformat`.
    virtual std::string_view usual_format(bool extended) const = 0;
    // Those of the conversions that it knows.
    virtual std::string_view letters() const = 0;

    // As that of a `Recorder`.
    virtual bool due(const Transaction& /*transaction*/) const { return false; }
    virtual bool has_line(const Transaction& /*transaction*/) const { return true; }
    // Nothing but printable text.
    virtual void append(ByteBuffer& out, const Transaction& transaction,
                        const Conversion& conversion) const = 0;
};

}  // namespace hornbill
