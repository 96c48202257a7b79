// For a protocol whose record has no options, and is the object that its alerts show too.
#pragma once

#include "app/common/secrets.h"
#include "protocol/protocol.h"

namespace hornbill {

using WriteObject = void (*)(JsonWriter&, const Transaction&);

// Whose address is a record's `src_ip`: the sender of the packet on which it is written, or the
// flow's client.
enum class RecordSource : std::uint8_t { packet, client };

template <WriteObject write_object, RecordSource source = RecordSource::packet>
std::unique_ptr<Recorder> make_plain_recorder(const Setting& /*options*/) {
    struct PlainRecorder final : Recorder {
        void write(const Transaction& transaction, RecordSink& sink) const override {
            const Direction direction =
                source == RecordSource::client ? Direction::to_server : sink.packet_direction();
            write_object(sink.begin(direction), transaction);
            sink.end();
        }
    };
    return std::make_unique<PlainRecorder>();
}

// The same for one whose only option is `passwords`.
template <WriteObject with_passwords, WriteObject without,
          RecordSource source = RecordSource::packet>
std::unique_ptr<Recorder> make_discreet_recorder(const Setting& options) {
    return wants_passwords(options) ? make_plain_recorder<with_passwords, source>(options)
                                    : make_plain_recorder<without, source>(options);
}

template <WriteObject write_object>
Describer make_plain_describer(const Setting& /*alert_options*/) {
    return write_object;
}

}  // namespace hornbill
