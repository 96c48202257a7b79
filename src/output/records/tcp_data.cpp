// `tcp-data` and `http-body-data`: the reassembled streams, and the decoded bodies in them.
#include "output/hex_dump.h"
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
     "One hex dump, or a file in tcp/ or http/ for each stream or body"},
});

class TcpData final : public Output {
public:
    TcpData(OutputContext& common, Topic topic, TcpDataOptions options)
        : Output{common, {topic}}, options_{std::move(options)} {}

    void on_stream(const PacketContext& context, Direction direction,
                   const Window& piece) override {
        if (!piece.is_last) write(*context.flow, nullptr, direction, piece.bytes);
    }
    void on_bodies(const PacketContext& context, Transaction& transaction) override {
        const auto take_body = protocol_of(context).take_body;
        if (take_body == nullptr) return;
        for (const Direction direction : both_directions)
            if (const Bytes bytes = take_body(transaction, direction); !bytes.empty())
                write(*context.flow, &transaction, direction, bytes);
    }

private:
    void write(const Flow& flow, const Transaction* transaction, Direction direction, Bytes bytes) {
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
            if (transaction != nullptr) append_decimal(path_, transaction->id);
            path_.append('-');
            path_.append(side);
            path_.append(".data");
            order({Artefact::Order::append, path_.view(), bytes});
        }
    }

    TcpDataOptions options_;
    ByteBuffer path_;
};

TcpDataOptions read_data_options(const Setting& entry, OutputSettings& all, std::string_view log,
                                 const std::string& directory) {
    TcpDataOptions options = tcp_data_rows.read(entry);
    if (options.type != TcpDataOptions::Type::dir) options.log = all.add_log(entry, log);
    if (options.type != TcpDataOptions::Type::file)
        options.directory = all.add_directory(directory);
    return options;
}

void add_tcp_data(const Setting& entry, OutputSettings& all) {
    all.add<TcpData>(Output::Topic::stream, read_data_options(entry, all, "tcp-data.log", "tcp"));
}

void add_http_body_data(const Setting& entry, OutputSettings& all) {
    all.alerts_show_bodies = true;  // so the parser keeps them
    all.add<TcpData>(Output::Topic::body,
                     read_data_options(entry, all, "http-body-data.log", "http"));
}

}  // namespace

constinit const OutputType tcp_data{
    .settings = tcp_data_rows, .configure = add_tcp_data, .has_log = true};
constinit const OutputType http_body_data{
    .settings = tcp_data_rows, .configure = add_http_body_data, .has_log = true};

}  // namespace hornbill
