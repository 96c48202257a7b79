#include "app/smb/eve.h"

#include <bitset>

#include "app/dcerpc/eve.h"
#include "app/krb5/ticket.h"
#include "app/smb/exchange.h"
#include "app/smb/names.h"
#include "base/text.h"

namespace hornbill::smb {
namespace {

// Writes the members of the `smb` object.
class Writer {
public:
    Writer(JsonWriter& json, const Exchange& exchange) : json_{json}, exchange_{exchange} {}

    void write() {
        const Header& header = exchange_.header;
        const Agreement& agreement = exchange_.agreement;
        json_.number("id", exchange_.id + 1);
        if (agreement.dialect != 0) {
            json_.plain("dialect",
                        [&](ByteBuffer& out) { append_dialect(out, agreement.dialect); });
        } else {
            text("dialect", agreement.dialect_name ? agreement.dialect_name->view() : "unknown");
        }
        json_.plain("command",
                    [&](ByteBuffer& out) { append_command(out, header.version, header.command); });
        if (const auto& status = exchange_.status) {
            json_.plain("status", [&](ByteBuffer& out) { append_status(out, *status); });
            json_.plain("status_code", [&](ByteBuffer& out) { append_status_code(out, *status); });
        }
        json_.number("session_id", header.session);
        json_.number("tree_id", header.tree);
        std::visit([this](const auto& details) { write(details); }, exchange_.details);
    }

private:
    bool is_smb1() const { return exchange_.header.version == 1; }

    // What is not UTF-8 becomes U+FFFD.
    void text(Bytes value) {
        if (std::ranges::all_of(value, [](char c) { return octet(c) < 0x80; })) {
            json_.text(value);
            return;
        }
        ByteBuffer mended{*exchange_.files.get_allocator().resource()};
        while (!value.empty()) {
            const std::size_t length = utf8_length(value);
            mended.append(length > 0 ? first(value, length) : "\xef\xbf\xbd");
            value = after(value, std::max<std::size_t>(length, 1));
        }
        json_.text(mended.view());
    }
    void text(JsonWriter::Key key, Bytes value) {
        json_.key(key.text);
        text(value);
    }

    // The last half of a GUID is in Suricata's order, which is not Microsoft's.
    void handle(JsonWriter::Key key, const Handle& value) {
        constexpr std::string_view guid_layout = "3210-54-76-98-bafedc";
        const std::string_view layout = value.size == 16  ? guid_layout
                                        : value.size == 2 ? "10"
                                                          : "";
        json_.plain(key, [&](ByteBuffer& out) {
            for (const char place : layout)
                if (const auto index = hex_value(place)) {
                    append_hex(out, {&value.bytes[*index], 1});
                } else {
                    out.append(place);
                }
        });
    }

    void file_name(const ByteBuffer& name) {
        text("filename", name.empty() ? "<share_root>" : name.view());
    }
    void access(bool deletes) { json_.text("access", deletes ? "delete on close" : "normal"); }

    void write(const Generic& /*details*/) {}

    void write(const Negotiation& negotiation) {
        json_.open_array("client_dialects");
        if (is_smb1()) {
            for_each_offer(negotiation.offers.view(), [&](Bytes offer) {
                if (!offer.empty()) text(after(offer, 1));
            });
        } else {
            for (Cursor in{negotiation.offers.view()}; !in.empty();)
                json_.plain([&](ByteBuffer& out) { append_dialect(out, in.le16()); });
        }
        json_.close_array();
        if (negotiation.client_guid) handle("client_guid", *negotiation.client_guid);
        handle("server_guid", negotiation.server_guid);
        const auto [largest_write, largest_read] = exchange_.agreement.largest_chunk;
        if (largest_read > 0) json_.number("max_read_size", largest_read);
        if (largest_write > 0) json_.number("max_write_size", largest_write);
    }

    void write(const SessionSetup& setup) {
        if (setup.ntlm) write(*setup.ntlm);
        if (const auto ticket = krb5::ticket_of_ap_request(setup.kerberos_token.view())) {
            json_.open("kerberos");
            json_.text("realm", ticket->realm);
            json_.open_array("snames");
            ticket->service.for_each([&](Bytes name) { json_.text(name); });
            json_.close_array();
            json_.close();
        }
        write_software("request", setup.software.to_server);
        write_software("response", setup.software.to_client);
    }

    void write(const NtlmUser& ntlm) {
        json_.open("ntlmssp");
        text("domain", ntlm.domain.view());
        text("user", ntlm.user.view());
        text("host", ntlm.host.view());
        if (const auto& version = ntlm.version)
            json_.plain("version", [&](ByteBuffer& out) {
                append_decimal(out, version->major);
                out.append('.');
                append_decimal(out, version->minor);
                out.append(" build ");
                append_decimal(out, version->build);
                out.append(" rev ");
                append_decimal(out, version->revision);
            });
        json_.close();
    }

    void write_software(JsonWriter::Key key,
                        const std::optional<SessionSetup::Software>& software) {
        if (!software) return;
        json_.open(key);
        text("native_os", software->system.view());
        text("native_lm", software->lan_manager.view());
        json_.close();
    }

    void write(const TreeConnect& tree) {
        text(tree.is_pipe ? JsonWriter::Key{"named_pipe"} : JsonWriter::Key{"share"},
             tree.share.view());
        if (!is_smb1()) {
            json_.text("share_type", name_of_share_type(tree.share_type));
            return;
        }
        json_.open("service");
        if (tree.service.to_server) text("request", tree.service.to_server->view());
        if (tree.service.to_client) text("response", tree.service.to_client->view());
        json_.close();
    }

    void write(const Create& create) {
        if ((create.options & Create::directory) != 0 && !create.name.empty()) {
            text("directory", create.name.view());
        } else {
            file_name(create.name);
        }
        json_.text("disposition", name_of_disposition(create.disposition));
        access((create.options & Create::delete_on_close) != 0);
        json_.number("created", create.times.created);
        json_.number("accessed", create.times.accessed);
        json_.number("modified", create.times.modified);
        json_.number("changed", create.times.changed);
        json_.number("size", create.size);
        handle("fuid", create.handle);
    }

    void write(const Transfer& transfer) {
        text("filename", transfer.content.file().name.view());
        text("share", transfer.share.view());
        handle("fuid", transfer.handle);
    }

    void write(const Rename& rename) {
        if (!is_smb1())
            json_.raw("set_info", R"({"class":"FILE_INFO","info_level":"SMB2_FILE_RENAME_INFO"})");
        json_.open("rename");
        text("from", rename.from.view());
        text("to", rename.to.view());
        json_.close();
        handle("fuid", rename.handle);
    }

    void write(const Disposition& disposition) {
        file_name(disposition.name);
        access(disposition.deletes);
        if (is_smb1()) {
            json_.text("subcmd", disposition.handle.size > 0 ? "SET_FILE_INFO" : "SET_PATH_INFO");
            json_.text("level_of_interest", "Set Disposition Information");
        }
        handle("fuid", disposition.handle);
    }

    void write(const Ioctl& ioctl) {
        json_.plain("function", [&](ByteBuffer& out) { append_function(out, ioctl.function); });
    }

    void write(const PipeCall& details) {
        const dcerpc::Call& call = details.call;
        json_.open("dcerpc");
        dcerpc::write_request_type(json_, call);
        dcerpc::write_response_type(json_, call);
        if (call.is_request()) {
            json_.number("opnum", call.opnum);
            json_.open("req");
            dcerpc::write_sizes(json_, call.parts.to_server);
            json_.close();
        }
        dcerpc::write_interfaces(json_, call, write_result);
        if (call.parts.to_client.type == dcerpc::Type::response) {
            json_.open("res");
            dcerpc::write_sizes(json_, call.parts.to_client);
            json_.close();
        }
        json_.number("call_id", call.id);
        json_.close();
    }

    static void write_result(JsonWriter& json, const dcerpc::Call& call,
                             const dcerpc::Binding& binding) {
        if (call.is_request() || !binding.result) return;
        json.number("ack_result", *binding.result);
        json.number("ack_reason", 0);  // as in Suricata, whatever the server gave
    }

    JsonWriter& json_;
    const Exchange& exchange_;
};

void describe(JsonWriter& json, const Transaction& transaction) {
    json.open("smb");
    Writer{json, as_exchange(transaction)}.write();
    json.close();
}

class ExchangeRecorder final : public Recorder {
public:
    explicit ExchangeRecorder(Kinds kinds) : kinds_{kinds.none() ? ~kinds : kinds} {}

    void write(const Transaction& transaction, RecordSink& sink) const override {
        if (!kinds_[as_exchange(transaction).details.index()]) return;
        JsonWriter& json = sink.begin(Direction::to_server);
        json.number("tx_id", transaction.id);
        describe(json, transaction);
        sink.end();
    }

private:
    Kinds kinds_;
};

}  // namespace

Kinds read_kinds(const Setting& list) {
    static_assert(kind_names.size() <= Kinds{}.size());
    Kinds kinds;
    for (const std::string& type : list.texts()) {
        const auto* name = std::ranges::find(kind_names, type);
        if (name == kind_names.end()) list.refuse("there is no type '" + type + "'");
        kinds.set(static_cast<std::size_t>(name - kind_names.begin()));
    }
    return kinds;
}

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    return std::make_unique<ExchangeRecorder>(record_rows.read(options).kinds);
}

Describer make_describer(const Setting& /*alert_options*/) { return describe; }

}  // namespace hornbill::smb
