// The end of a file: its record, and its way into the file store, which may keep that beside it.
#include <fmt/format.h>

#include <filesystem>
#include <random>

#include "base/encoding.h"
#include "output/records/eve_output.h"

namespace hornbill {
namespace {

struct ForcedNeeds {
    DigestKinds digests;
    bool md5, type;
};

DigestKinds read_digest_kinds(const Setting& list) {
    std::array<bool, 3> named{};
    for (const Setting& name : list.has_value() ? std::vector{list} : list.children())
        if (name.has_value()) named[name.index_among({"md5", "sha1", "sha256"})] = true;
    return {named[0], named[1], named[2]};
}

constexpr auto forced_rows = table_of<ForcedNeeds>({
    {"force-hash", as::parsed<&ForcedNeeds::digests, read_digest_kinds>("any of md5, sha1, sha256"),
     "", "The digests of every file"},
    {"force-md5", as::flag<&ForcedNeeds::md5>, "no", "The same as force-hash: md5"},
    {"force-magic", as::flag<&ForcedNeeds::type>, "no", "Find the type of every file"},
});

void add_forced_needs(const Setting& entry, FileNeeds& needs) {
    const ForcedNeeds forced = forced_rows.read(entry);
    needs.type |= forced.type;
    needs.digests.md5 |= forced.digests.md5 || forced.md5;
    needs.digests.sha1 |= forced.digests.sha1;
    needs.digests.sha256 |= forced.digests.sha256;
}

class FileRecord : public EveOutput {
public:
    FileRecord(OutputContext& common, const EveOptions& eve,
               std::vector<Topic> topics = {Topic::file})
        : EveOutput{common, std::move(topics), eve},
          describers_{describers_for(common.settings.protocols, {})} {}

    void on_file(const PacketContext& context, const Transaction& transaction,
                 const File& file) override {
        write(text_for(eve_.log), context, transaction, file);
    }

protected:
    void write(ByteBuffer& out, const PacketContext& context, const Transaction& transaction,
               const File& file) {
        const Protocol& protocol = protocol_of(context);
        const auto client = eve::forwarded_client(eve_.forwarded_for, protocol, transaction);
        JsonWriter json = begin(out, context, {"fileinfo", file.direction(), nullptr, client});
        if (const Describer& describe = describers_[index_of(context.protocol())])
            describe(json, transaction);
        json.text("app_proto", protocol.name);
        json.open("fileinfo");
        eve::write_file(json, file, transaction);
        json.close();
        eve::write_xff(json, client);
        end(json);
    }

private:
    std::vector<Describer> describers_;
};

constexpr auto file_record_rows = std::to_array<SettingRow>({
    {"", as::section<forced_rows>, "", ""},
    {"force-filestore", as::unsupported("no"), "", "Set it in file-store"},
    {"xff", as::unsupported(), "", "Set it in eve-log"},
});

void add_file_records(const Setting& entry, const EveOptions& eve, OutputSettings& all) {
    add_forced_needs(entry, all.forced_file_needs);
    all.add<FileRecord>(eve);
}

struct FileStoreOptions {
    std::uint32_t version;
    std::string directory;
    std::string spool_prefix;  // files grow under such a name, and get their own when they end
    std::uint64_t stream_depth;
    bool stores_all, writes_records;
};

// Any depth that is less than the usual one leaves that as it is.
std::uint64_t read_store_depth(const Setting& depth) {
    return depth.text() == "no" ? 1 : depth.size(0);
}

constexpr auto file_store_rows = table_of<FileStoreOptions>({
    {"version", as::count<&FileStoreOptions::version>, "", "It must be 2"},
    {"dir", as::text<&FileStoreOptions::directory>, "filestore", "Where the files go"},
    {"force-filestore", as::flag<&FileStoreOptions::stores_all>, "no",
     "Store all files, not only those that rules ask for"},
    {"write-fileinfo", as::flag<&FileStoreOptions::writes_records>, "no",
     "Put a file's record beside it"},
    {"stream-depth", as::parsed<&FileStoreOptions::stream_depth, read_store_depth>("a size, no"),
     "no", "A greater depth for streams with a stored file; 0 is all"},
    {"xff", as::section<xff_rows>, "", "Clients behind a proxy, in those records"},
    {"", as::section<forced_rows>, "", ""},
    {"max-open-files", as::no_effect, "", "No file stays open"},
});

class FileStore final : public FileRecord {
public:
    FileStore(OutputContext& common, const EveOptions& eve, FileStoreOptions options)
        : FileRecord{common, eve, {Topic::file_part, Topic::file}}, options_{std::move(options)} {}

    void on_file_part(const PacketContext& context, const File& file) override {
        order({Artefact::Order::append, spool_of(context, file), file.notes.unsaved.view()});
    }

    void on_file(const PacketContext& context, const Transaction& transaction,
                 const File& file) override {
        if (file.notes.storage == File::Notes::Storage::wanted) {
            publish(context, transaction, file);
        } else if (file.notes.spool != 0) {
            order({Artefact::Order::remove, spool_of(context, file)});
        }
    }

private:
    Bytes spool_of(const PacketContext& context, const File& file) {
        spool_.assign(options_.spool_prefix);
        append_decimal(spool_, context.flow->id);
        spool_.append('.');
        append_decimal(spool_, file.notes.spool);
        return spool_.view();
    }

    void publish(const PacketContext& context, const Transaction& transaction, const File& file) {
        path_.clear();
        append_stored_path(path_, options_.directory, file);
        order({Artefact::Order::rename, spool_of(context, file), path_.view()});
        if (!options_.writes_records) return;

        path_.append('.');
        append_decimal(path_, static_cast<std::uint64_t>(epoch_seconds(context.packet.time())));
        path_.append('.');
        append_decimal(path_, file.notes.number);
        path_.append(".json");
        content_.clear();
        write(content_, context, transaction, file);
        order({Artefact::Order::replace, path_.view(), content_.view()});
    }

    FileStoreOptions options_;
    ByteBuffer spool_, path_, content_;
};

void open_store(FileStoreOptions options, const EveOptions& eve, OutputSettings& all) {
    for (unsigned byte = 0; byte <= UINT8_MAX; ++byte)
        all.add_directory(fmt::format("{}/{:02x}", options.directory, byte));
    // A process ID would not do: in a container, a killed run has left its files under the same.
    options.spool_prefix = fmt::format(
        "{}/file.{:08x}.", all.add_directory(options.directory + "/tmp"), std::random_device{}());
    all.file_store = {options.directory, std::filesystem::path{all.directory} / options.directory,
                      std::nullopt, options.stores_all};
    options.directory = all.file_store->directory;
    all.forced_file_needs.digests.sha256 = true;
    all.add<FileStore>(eve, options);
}

void add_file_store(const Setting& entry, OutputSettings& all) {
    const FileStoreOptions options = file_store_rows.read(entry);
    if (options.version != 2) entry["version"].refuse("only version 2 of the file store exists");
    add_forced_needs(entry, all.forced_file_needs);
    open_store(options, {.forwarded_for = xff_rows.read(entry["xff"])}, all);
    const bool is_endless = options.stream_depth == 0 || all.stream_depth == 0;
    all.file_store->stream_depth =
        is_endless ? 0 : std::max(options.stream_depth, all.stream_depth);
}

}  // namespace

// In a store that was not configured, `filestore` does not let rules see further.
void add_file_extraction(OutputSettings& all) {
    if (!all.file_store) open_store(file_store_rows.read({}), {}, all);
    all.file_store->stores_all = true;
    add_file_list(all.file_store->name, all);
}

void append_stored_path(ByteBuffer& out, std::string_view store, const File& file) {
    const Bytes digest = file.digests()->sha256->view();
    out.append(store);
    out.append('/');
    append_hex(out, first(digest, 1));
    out.append('/');
    append_hex(out, digest);
}

constinit const EveType file_records{file_record_rows, add_file_records};
constinit const OutputType file_store{file_store_rows, add_file_store};

}  // namespace hornbill
