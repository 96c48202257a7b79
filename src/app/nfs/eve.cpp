#include "app/nfs/eve.h"

#include <isa-l/crc.h>

#include "app/common/names.h"
#include "app/nfs/codes.h"
#include "app/nfs/versions.h"

namespace hornbill::nfs {
namespace {

std::span<const NamedValue> procedure_names(std::uint32_t version) {
    if (version == 2) return version2_procedure_names;
    if (version == 3) return version3_procedure_names;
    return version4_operation_names;
}

void write_rpc(JsonWriter& json, const Exchange& exchange) {
    json.open("rpc");
    json.number("xid", exchange.xid);
    json.text("status", exchange.denied ? "DENIED" : "ACCEPTED");
    write_name(json, "auth_type", flavor_names, static_cast<std::uint32_t>(exchange.flavor));
    if (exchange.flavor == Flavor::system) {
        json.open("creds");
        json.text("machine_name", exchange.machine.view());
        json.number("uid", exchange.user);
        json.number("gid", exchange.group);
        json.close();
    }
    json.close();
}

// The handle's CRC-32 in hexadecimal, without leading zeros.
void write_handle(JsonWriter& json, Bytes handle) {
    json.plain("hhash", [&](ByteBuffer& out) {
        const std::uint32_t crc = crc32_gzip_refl(0, as_octets(handle.data()), handle.size());
        const std::span<char> room = out.room(8);
        const char* end = std::to_chars(room.data(), std::to_address(room.end()), crc, 16).ptr;
        out.commit(static_cast<std::size_t>(end - room.data()));
    });
}

void write_transfer(JsonWriter& json, JsonWriter::Key key,
                    const std::optional<Transfer>& transfer) {
    json.open(key);
    json.flag("first", transfer.has_value());
    json.flag("last", transfer && transfer->last_xid);
    if (transfer) {
        json.number("last_xid", transfer->last_xid.value_or(0));
        json.number("chunks", transfer->chunks);
    }
    json.close();
}

class ExchangeRecorder final : public Recorder {
public:
    void write(const Transaction& transaction, RecordSink& sink) const override {
        const Exchange& exchange = as_exchange(transaction);
        if (exchange.version < 4 && exchange.procedure == getattr_procedure) return;
        describe(sink.begin(Direction::to_server), transaction);
        sink.end();
    }
};

}  // namespace

void describe(JsonWriter& json, const Transaction& transaction) {
    const Exchange& exchange = as_exchange(transaction);
    write_rpc(json, exchange);
    json.open("nfs");
    json.number("version", exchange.version);
    write_name(json, "procedure", procedure_names(exchange.version), exchange.procedure);
    json.text("filename", exchange.name.view());
    if (!exchange.handle.empty()) write_handle(json, exchange.handle.view());
    json.number("id", exchange.id + 1);
    json.flag("file_tx", exchange.transfer.has_value());
    json.text("type", "response");
    write_name(json, "status", status_names, exchange.status);
    const Bytes procedure = name_in(procedure_names(exchange.version), exchange.procedure);
    if (procedure == "READ") write_transfer(json, "read", exchange.transfer);
    if (procedure == "WRITE") write_transfer(json, "write", exchange.transfer);
    if (procedure == "RENAME") {
        json.open("rename");
        json.text("from", exchange.name.view());
        json.text("to", exchange.new_name.view());
        json.close();
    }
    json.close();
}

std::unique_ptr<Recorder> make_recorder(const Setting& /*options*/) {
    return std::make_unique<ExchangeRecorder>();
}

}  // namespace hornbill::nfs
