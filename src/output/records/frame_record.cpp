#include "output/records/eve_output.h"

namespace hornbill {
namespace {

constexpr std::size_t longest_datagram_payload = 256;

void write_content(JsonWriter& json, Bytes content, bool complete) {
    if (content.empty()) return;
    json.base64("payload", content);
    json.dotted("payload_printable", content);
    json.flag("complete", complete);
}

struct FrameOptions {
    std::uint32_t payload_limit;
};

constexpr auto frame_rows = table_of<FrameOptions>({
    {"payload-buffer-size", as::size<&FrameOptions::payload_limit>, "4 KiB",
     "How much of a frame is shown"},
});

class FrameRecord final : public EveOutput {
public:
    FrameRecord(OutputContext& common, const EveOptions& eve, FrameOptions options)
        : EveOutput{common, {Topic::frame}, eve}, options_{options} {}

    void on_frame(const PacketContext& context, const Frame& frame) override {
        JsonWriter json = begin(context, {"frame", context.direction});
        json.text("app_proto", common_.settings.protocols.name_of(context.protocol()));
        write_frame(json, context, frame, options_.payload_limit);
        end(json);
    }

private:
    FrameOptions options_;
};

void add_frames(const Setting& entry, const EveOptions& eve, OutputSettings& all) {
    all.logs_frames = true;
    all.add<FrameRecord>(eve, frame_rows.read(entry));
}

}  // namespace

constinit const EveType frame_records{.settings = frame_rows, .configure = add_frames};

void EveOutput::write_frame(JsonWriter& json, const PacketContext& context, const Frame& frame,
                            std::size_t payload_limit) {
    const auto types = protocol_of(context).frames;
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
        common_.scratch.clear();
        eve::append_stream(common_.scratch, *context.tcp, context.direction, frame.offset, end,
                           payload_limit);
        const bool is_whole_stream = frame.type >= types.size() && context.ends_stream();
        write_content(json, common_.scratch.view(), is_whole_stream || frame.ends_by(seen));
    }
    if (frame.transaction) json.number("tx_id", *frame.transaction);
    json.close();
}

}  // namespace hornbill
