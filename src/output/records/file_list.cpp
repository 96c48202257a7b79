// files.csv (RFC 4180): a row for each file that is extracted.
#include <filesystem>

#include "base/encoding.h"
#include "codec/csv.h"
#include "output/output.h"
#include "output/output_types.h"

namespace hornbill {
namespace {

constexpr Bytes file_list_heading =
    "time,flow_id,sender,sender_port,receiver,receiver_port,protocol,decrypted,name,size,type,"
    "sha256,md5,complete,path\n";

Bytes completeness_of(const File& file) {
    if (file.range) return "range";
    return file.truncated() ? "no" : "yes";
}

class FileList final : public Output {
public:
    FileList(OutputContext& common, std::size_t log, std::string store)
        : Output{common, {Topic::file}}, log_{log}, store_{std::move(store)} {}

    void on_file(const PacketContext& context, const Transaction& /*transaction*/,
                 const File& file) override {
        ByteBuffer& out = text_for(log_);
        const auto cell = [&]() -> ByteBuffer& {
            out.append(',');
            return out;
        };
        const auto text = [&](Bytes bytes) { append_csv_text(cell(), bytes); };
        const Endpoints ends = context.flow->endpoints(file.direction());
        const Digests& digests = *file.digests();

        // A flow may be given up long after its last packet.
        const bool flow_ends = context.packet.layer->origin == Origin::flow_end;
        common_.times.append_iso(out, flow_ends ? context.flow->last_seen : context.packet.time());
        append_decimal(cell(), context.flow->id);
        append_address(cell(), ends.source);
        append_decimal(cell(), ends.source_port);
        append_address(cell(), ends.destination);
        append_decimal(cell(), ends.destination_port);
        cell().append(protocol_of(context).name);
        cell().append(context.is_decrypted ? "yes" : "no");
        text(file.name.view());
        append_decimal(cell(), file.size());
        text(file.notes.type.view());
        append_hex(cell(), digests.sha256->view());
        append_hex(cell(), digests.md5->view());
        cell().append(completeness_of(file));
        path_.clear();
        append_stored_path(path_, store_, file);
        text(path_.view());
        out.append('\n');
    }

private:
    std::size_t log_;
    std::string store_;
    ByteBuffer path_;
};

// Starts a file that is new or empty with the names of the columns.
class HeadedSink final : public LogSink {
public:
    HeadedSink(std::unique_ptr<LogSink> file, std::string path)
        : file_{std::move(file)}, path_{std::move(path)} {
        head();
    }

    std::size_t offer(Bytes records) override { return file_->offer(records); }
    void reopen() override {
        file_->reopen();
        head();
    }
    void close() override { file_->close(); }
    void report(Stats& stats) const override { file_->report(stats); }

private:
    void head() {
        std::error_code is_no_file;
        if (std::filesystem::file_size(path_, is_no_file) == 0) file_->offer(file_list_heading);
    }

    std::unique_ptr<LogSink> file_;
    std::string path_;
};

}  // namespace

void add_file_list(const std::string& store, OutputSettings& all) {
    LogDestination log = read_destination({}, all.directory, "files.csv");
    log.open = [open = log.open, path = log.path](bool must_connect) {
        return std::make_unique<HeadedSink>(open(must_connect), path);
    };
    all.add<FileList>(all.add_log(std::move(log)), store);
}

}  // namespace hornbill
