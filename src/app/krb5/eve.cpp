#include "app/krb5/eve.h"

#include "app/common/names.h"
#include "app/krb5/message.h"

namespace hornbill::krb5 {
namespace {

constexpr Bytes absent = "<empty>";

// A code without a name is written as `KIND(-5)`.
void write_code(JsonWriter& json, JsonWriter::Key key, std::span<const NamedValue> names,
                std::int64_t code, Bytes kind) {
    json.plain(key, [&](ByteBuffer& out) {
        const std::string_view name = name_in(names, as_code(code));
        out.append(name.empty() ? kind : name);
        if (!name.empty()) return;
        out.append(code < 0 ? "(-" : "(");
        append_decimal(out, code < 0 ? 0 - as_code(code) : as_code(code));
        out.append(')');
    });
}

Bytes name_of(MessageType type) { return name_in(message_type_names, static_cast<unsigned>(type)); }

void write_principal(JsonWriter& json, JsonWriter::Key key,
                     const std::optional<PrincipalName>& name, Memory& memory) {
    if (!name) {
        json.text(key, absent);
        return;
    }
    ByteBuffer path{memory};
    name->for_each([&](Bytes component) {
        path.append('/');
        path.append(component);
    });
    json.text(key, after(path.view(), 1));
}

}  // namespace

void describe(JsonWriter& json, const Transaction& transaction) {
    const auto& message = static_cast<const Message&>(transaction);
    const Fields& fields = message.fields;
    json.open("krb5");
    json.text("msg_type", name_of(fields.type));
    if (fields.error) {
        json.text("failed_request", message.request ? name_of(*message.request) : "UNKNOWN");
        write_code(json, "error_code", error_names, *fields.error, "ErrorCode");
    }
    write_principal(json, "cname", fields.client, message.wire.memory());
    json.text("realm", fields.realm.value_or(absent));
    write_principal(json, "sname", fields.service, message.wire.memory());
    if (fields.encryption) {
        write_code(json, "encryption", encryption_names, *fields.encryption, "EncryptionType");
    } else {
        json.text("encryption", "<none>");
    }
    json.flag("weak_encryption", fields.encryption && is_weak(*fields.encryption));
    if (const auto type = fields.ticket_encryption) {
        write_code(json, "ticket_encryption", encryption_names, *type, "EncryptionType");
        json.flag("ticket_weak_encryption", is_weak(*type));
    }
    json.close();
}

}  // namespace hornbill::krb5
