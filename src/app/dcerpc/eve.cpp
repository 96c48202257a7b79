#include "app/dcerpc/eve.h"

#include "app/common/names.h"
#include "app/dcerpc/transaction.h"

namespace hornbill::dcerpc {
namespace {

constexpr auto type_names = std::to_array<NamedValue>({
    {"REQUEST", 0},   {"PING", 1},      {"RESPONSE", 2},       {"FAULT", 3},
    {"WORKING", 4},   {"NOCALL", 5},    {"REJECT", 6},         {"ACK", 7},
    {"CL_CANCEL", 8}, {"FACK", 9},      {"CANCEL_ACK", 10},    {"BIND", 11},
    {"BINDACK", 12},  {"BINDNAK", 13},  {"ALTER_CONTEXT", 14}, {"ALTER_CONTEXT_RESP", 15},
    {"AUTH3", 16},    {"SHUTDOWN", 17}, {"CO_CANCEL", 18},     {"ORPHANED", 19},
    {"RTS", 20},
});

void write_type(JsonWriter& json, JsonWriter::Key key, std::optional<Type> type, Bytes if_unseen) {
    if (type) {
        write_name(json, key, type_names, static_cast<std::uint8_t>(*type));
    } else {
        json.text(key, if_unseen);
    }
}

void write_version(JsonWriter& json, JsonWriter::Key key, unsigned major, unsigned minor) {
    json.plain(key, [&](ByteBuffer& out) {
        append_decimal(out, major);
        out.append('.');
        append_decimal(out, minor);
    });
}

void write_result(JsonWriter& json, const Call& /*call*/, const Binding& binding) {
    if (binding.result) json.number("ack_result", *binding.result);
}

void describe(JsonWriter& json, const Transaction& transaction) {
    const CallTransaction& own = as_call(transaction);
    const Call& call = own.call;
    json.open("dcerpc");
    write_request_type(json, call);
    if (call.is_request()) {
        json.open("req");
        json.number("opnum", call.opnum);
        write_sizes(json, call.parts.to_server);
        json.close();
    }
    write_interfaces(json, call, write_result);
    write_response_type(json, call);
    if (call.parts.to_client.type == Type::response) {
        json.open("res");
        write_sizes(json, call.parts.to_client);
        json.close();
    }
    if (own.activity) {
        json.plain("activityuuid", [&](ByteBuffer& out) { append_uuid(out, *own.activity); });
        json.number("seqnum", call.id);
    } else {
        json.number("call_id", call.id);
    }
    write_version(json, "rpc_version", own.activity ? 4 : 5, own.minor_version);
    json.close();
}

class CallRecorder final : public Recorder {
public:
    void write(const Transaction& transaction, RecordSink& sink) const override {
        describe(sink.begin(Direction::to_server), transaction);
        sink.end();
    }
};

}  // namespace

std::unique_ptr<Recorder> make_recorder(const Setting& /*options*/) {
    return std::make_unique<CallRecorder>();
}

Describer make_describer(const Setting& /*alert_options*/) { return describe; }

void write_request_type(JsonWriter& json, const Call& call) {
    write_type(json, "request", call.parts.to_server.type, "REQUEST_LOST");
}

void write_response_type(JsonWriter& json, const Call& call) {
    write_type(json, "response", call.parts.to_client.type, "UNREPLIED");
}

void write_sizes(JsonWriter& json, const Call::Part& part) {
    json.number("frag_cnt", part.fragments);
    json.number("stub_data_size", part.stub.size());
}

void write_interfaces(JsonWriter& json, const Call& call,
                      void (*write_more)(JsonWriter&, const Call&, const Binding&)) {
    const auto concerns = [&](const Binding& binding) {
        if (call.is_request()) return binding.context == call.context;
        return call.parts.to_server.type == Type::bind && binding.call_id == call.id;
    };
    if (std::ranges::none_of(*call.bindings, concerns)) return;
    json.open_array("interfaces");
    for (const Binding& binding : *call.bindings) {
        if (!concerns(binding)) continue;
        json.open();
        json.plain("uuid", [&](ByteBuffer& out) { append_uuid(out, binding.interface); });
        write_version(json, "version", binding.version, binding.minor_version);
        write_more(json, call, binding);
        json.close();
    }
    json.close_array();
}

}  // namespace hornbill::dcerpc
