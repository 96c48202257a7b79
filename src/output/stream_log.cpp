// `tcp-data`: the reassembled streams.
#include <fmt/format.h>

#include "base/text.h"
#include "output/reporter.h"

namespace hornbill {
namespace {

void append_name(ByteBuffer& out, const Endpoints& ends) {
    append_address(out, ends.source);
    out.append('_');
    append_decimal(out, ends.source_port);
    out.append('-');
    append_address(out, ends.destination);
    out.append('_');
    append_decimal(out, ends.destination_port);
    out.append('-');
}

void append_hex_dump(ByteBuffer& out, Bytes bytes) {
    constexpr std::size_t width = 16;
    for (std::size_t offset = 0; offset < bytes.size(); offset += width) {
        const Bytes row = bytes.substr(offset, width);
        fmt::memory_buffer line;
        fmt::format_to(std::back_inserter(line), " {:04X}  ", offset);
        for (std::size_t column = 0; column < width; ++column) {
            if (column < row.size()) {
                fmt::format_to(std::back_inserter(line), "{:02X} ", octet(row[column]));
            } else {
                line.append(Bytes{"   "});
            }
            if (column == 7) line.push_back(' ');
        }
        line.append(Bytes{"  "});
        for (std::size_t column = 0; column < row.size(); ++column) {
            line.push_back(is_printable(row[column]) ? row[column] : '.');
            if (column == 7) line.push_back(' ');
        }
        out.append({line.data(), line.size()});
        out.append('\n');
    }
}

}  // namespace

void Reporter::report_stream(const Flow& flow, Direction direction, Bytes bytes) {
    const StreamLogOptions& options = settings_.stream_log;
    const Bytes side = direction == Direction::to_server ? "ts" : "tc";
    if (options.log) {
        ByteBuffer& out = events_->text_for(*options.log);
        append_name(out, flow.ends);
        out.append(side);
        out.append(":\n");
        append_hex_dump(out, bytes);
    }
    if (options.directory) {
        path_.assign(*options.directory);
        path_.append('/');
        append_name(path_, flow.ends);
        path_.append('-');
        path_.append(side);
        path_.append(".data");
        order({Artefact::Order::append, path_.view(), bytes});
    }
}

}  // namespace hornbill
