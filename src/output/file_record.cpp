// The end of a file: its record, and its way into the file store. And stored certificates.
#include "output/reporter.h"

#include "base/encoding.h"

namespace hornbill {
namespace {

using Storage = File::Notes::Storage;
using enum Artefact::Order;

// Until a rule or its end decides about a file, so much of it waits in memory, and the rest on
// disk.
constexpr std::size_t largest_unsaved = std::size_t{64} << 10U;

}  // namespace

void Reporter::report_files(const PacketContext& context, Transaction& transaction, bool final) {
    const Protocol& protocol = settings_.protocols[context.protocol()];
    const Direction direction = context.direction;
    const bool has_ended = final || context.packet.layer->origin == Origin::flow_end ||
                           transaction.progress[direction] == protocol.complete(direction);
    for (const Owned<File>& file : transaction.files) {
        if (file->notes.logged) continue;
        // A file waits for a packet in its own direction, on which rules see the last of it.
        const bool is_due = final || file->direction() == direction;
        if (is_due && has_ended) file->truncate();
        file->notes.logged = is_due && file->closed();
        if (typer_ && file->notes.logged) typer_->type_of(*file);
        if (file->notes.storage != Storage::unwanted) store_file(context, transaction, *file);
        for (const EveOutput& output : settings_.eve) {
            if (!output.files || !file->notes.logged) continue;
            write_file_info(events_->text_for(output.log), output, context, transaction, *file);
        }
    }
}

void Reporter::store_file(const PacketContext& context, const Transaction& transaction,
                          File& file) {
    const FileStoreOptions& store = *settings_.file_store;
    File::Notes& notes = file.notes;
    if (store.stores_all || transaction.notes.stores_files[file.direction()] ||
        context.conversation->stores_files[file.direction()])
        notes.storage = Storage::wanted;
    const bool wanted = notes.storage == Storage::wanted;
    if (wanted && notes.number == 0) notes.number = store_numbers_.next_file();

    const bool saves = notes.logged ? wanted : notes.unsaved.size() >= largest_unsaved;
    if (saves && notes.spool == 0) notes.spool = ++spools_;
    path_.assign(store.spool_prefix);
    append_decimal(path_, context.flow->id);
    path_.append('.');
    append_decimal(path_, notes.spool);
    if (saves) order({append, path_.view(), notes.unsaved.view()});
    if (saves || notes.logged) notes.unsaved.release();
    if (notes.logged && wanted) {
        publish_file(context, transaction, file);
    } else if (notes.logged && notes.spool != 0) {
        order({remove, path_.view()});
    }
}

void Reporter::publish_file(const PacketContext& context, const Transaction& transaction,
                            const File& file) {
    const FileStoreOptions& store = *settings_.file_store;
    const Bytes digest = file.digests()->sha256->view();
    scratch_.assign(store.directory);
    scratch_.append('/');
    append_hex(scratch_, first(digest, 1));
    scratch_.append('/');
    append_hex(scratch_, digest);
    order({rename, path_.view(), scratch_.view()});
    if (!store.writes_records) return;

    path_.assign(scratch_.view());
    path_.append('.');
    append_decimal(path_, static_cast<std::uint64_t>(epoch_seconds(context.packet.time())));
    path_.append('.');
    append_decimal(path_, file.notes.number);
    path_.append(".json");
    content_.clear();
    write_file_info(content_, settings_.stored_records, context, transaction, file);
    order({replace, path_.view(), content_.view()});
}

void Reporter::write_file_info(ByteBuffer& out, const EveOutput& output,
                               const PacketContext& context, const Transaction& transaction,
                               const File& file) {
    const Protocol& protocol = settings_.protocols[context.protocol()];
    const auto client = eve::forwarded_client(output.forwarded_for, protocol, transaction);
    JsonWriter json = begin(out, output, context, {"fileinfo", file.direction(), nullptr, client});
    if (const Describer& describe = settings_.file_describers[index_of(context.protocol())])
        describe(json, transaction);
    json.text("app_proto", protocol.name);
    json.open("fileinfo");
    eve::write_file(json, file, transaction);
    json.close();
    eve::write_xff(json, client);
    end(output, json);
}

void Reporter::store_certificates(const PacketContext& context, Transaction& transaction) {
    const Packet& packet = context.packet;
    for (const Direction direction : both_directions) {
        if (!transaction.notes.stores_certificates[direction]) continue;
        content_.clear();
        scratch_.clear();
        if (!settings_.protocols[context.protocol()].export_certificates(transaction, direction,
                                                                         content_, scratch_))
            continue;
        transaction.notes.stores_certificates[direction] = false;
        const std::string path = fmt::format(
            "{}/{}{}.{}-{}", *settings_.certificate_store,
            direction == Direction::to_server ? "client-" : "", epoch_seconds(packet.time()),
            (packet.time() - std::chrono::floor<Seconds>(packet.time())).count(),
            store_numbers_.next_certificate());
        order({replace, path + ".pem", content_.view()});

        const Endpoints& ends = context.flow->ends;
        content_.assign("TIME:              ");
        times_.append_month_first(content_, packet.time());
        if (!packet.is_pseudo() && !is_live_)
            content_.append(fmt::format("\nPCAP PKT NUM:      {}", packet.layer->number));
        content_.append("\nSRC IP:            ");
        append_address(content_, ends.source);
        content_.append("\nDST IP:            ");
        append_address(content_, ends.destination);
        content_.append(
            fmt::format("\nPROTO:             {}\nSRC PORT:          {}\nDST PORT:          {}\n{}",
                        ends.protocol, ends.source_port, ends.destination_port, scratch_.view()));
        order({replace, path + ".meta", content_.view()});
    }
}

}  // namespace hornbill
