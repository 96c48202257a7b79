#include "output/reporter.h"

namespace hornbill {
namespace {

constexpr std::size_t longest_datagram_payload = 256;

void write_content(JsonWriter& json, Bytes content, bool complete) {
    if (content.empty()) return;
    json.base64("payload", content);
    json.dotted("payload_printable", content);
    json.flag("complete", complete);
}

}  // namespace

void Reporter::report_frames(const PacketContext& context, bool final) {
    for (Frame& frame : context.conversation->frames.marked[context.direction]) {
        if (frame.logged) continue;
        if (context.tcp != nullptr && !final) {
            const std::uint64_t parsed = context.tcp->stream(context.direction).parsed();
            if (!frame.ends_by(parsed) && parsed < frame.offset + Frame::window) continue;
        }
        frame.logged = true;
        for (const EveOutput& output : settings_.eve) {
            if (!output.frame_payload_limit) continue;
            JsonWriter json = begin(output, context, {"frame", context.direction});
            json.text("app_proto", settings_.protocols.name_of(context.protocol()));
            write_frame(json, context, frame, *output.frame_payload_limit);
            end(output, json);
        }
    }
}

void Reporter::write_frame(JsonWriter& json, const PacketContext& context, const Frame& frame,
                           std::size_t payload_limit) {
    const auto types = settings_.protocols[context.protocol()].frames;
    json.open("frame");
    json.text("type", frame.type < types.size() ? types[frame.type] : "stream");
    json.number("id", frame.id);
    json.text("direction", context.direction == Direction::to_server ? "toserver" : "toclient");
    if (context.tcp == nullptr) {
        const Bytes rest = after(context.packet.payload, frame.offset);
        const std::uint64_t size = frame.size.value_or(rest.size());
        json.number("length", size);
        write_content(json, first(rest, std::min(size, longest_datagram_payload)),
                      size <= rest.size());
    } else {
        const TcpStream& stream = context.tcp->stream(context.direction);
        const std::uint64_t seen = std::max(stream.bytes.end(), frame.offset);
        const std::uint64_t end = frame.size ? frame.offset + *frame.size : seen;
        json.number("stream_offset", frame.offset);
        json.number("length", end - frame.offset);
        scratch_.clear();
        eve::append_stream(scratch_, *context.tcp, context.direction, frame.offset, end,
                           payload_limit);
        const bool is_whole_stream = frame.type >= types.size() && context.ends_stream();
        write_content(json, scratch_.view(), is_whole_stream || frame.ends_by(seen));
    }
    if (frame.transaction) json.number("tx_id", *frame.transaction);
    json.close();
}

}  // namespace hornbill
