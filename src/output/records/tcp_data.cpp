// `tcp-data`: the reassembled streams.
#include <fmt/format.h>

#include "base/text.h"
#include "output/output.h"
#include "output/output_types.h"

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

struct TcpDataOptions {
    enum class Type : std::uint8_t { file, dir, both };

    Type type;
    std::optional<std::size_t> log;        // for a dump of all streams
    std::optional<std::string> directory;  // for a file for each
};

constexpr auto tcp_data_types =
    std::to_array<Spelling<TcpDataOptions::Type>>({{"file", TcpDataOptions::Type::file},
                                                   {"dir", TcpDataOptions::Type::dir},
                                                   {"both", TcpDataOptions::Type::both}});
constexpr auto tcp_data_rows = table_of<TcpDataOptions>({
    {"type", as::choice<&TcpDataOptions::type, tcp_data_types>, "file",
     "One hex dump, or a file in tcp/ for each stream"},
});

class TcpData final : public Output {
public:
    TcpData(OutputContext& common, TcpDataOptions options)
        : Output{common, {Topic::stream}}, options_{std::move(options)} {}

    void on_stream(const Flow& flow, Direction direction, Bytes bytes) override {
        const Bytes side = direction == Direction::to_server ? "ts" : "tc";
        if (options_.log) {
            ByteBuffer& out = text_for(*options_.log);
            append_name(out, flow.ends);
            out.append(side);
            out.append(":\n");
            append_hex_dump(out, bytes);
        }
        if (options_.directory) {
            path_.assign(*options_.directory);
            path_.append('/');
            append_name(path_, flow.ends);
            path_.append('-');
            path_.append(side);
            path_.append(".data");
            order({Artefact::Order::append, path_.view(), bytes});
        }
    }

private:
    TcpDataOptions options_;
    ByteBuffer path_;
};

void add_tcp_data(const Setting& entry, OutputSettings& all) {
    TcpDataOptions options = tcp_data_rows.read(entry);
    if (options.type != TcpDataOptions::Type::dir) options.log = all.add_log(entry, "tcp-data.log");
    if (options.type != TcpDataOptions::Type::file) options.directory = all.add_directory("tcp");
    all.add<TcpData>(options);
}

}  // namespace

constinit const OutputType tcp_data{
    .settings = tcp_data_rows, .configure = add_tcp_data, .has_log = true};

}  // namespace hornbill
