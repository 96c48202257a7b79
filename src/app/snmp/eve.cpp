#include "app/snmp/eve.h"

#include "app/common/names.h"
#include "app/snmp/codes.h"
#include "app/snmp/message.h"

namespace hornbill::snmp {
namespace {

auto as_dotted_numbers(Bytes identifier) {
    return [identifier](ByteBuffer& out) { ber::append_object_identifier(out, identifier); };
}

void write_pdu(JsonWriter& json, const Pdu& pdu) {
    write_name(json, "pdu_type", pdu_names, pdu.type);
    if (pdu.error != 0) write_name(json, "error", error_names, pdu.error, "ErrorStatus(", ")");
    if (pdu.trap) {
        write_name(json, "trap_type", trap_names, pdu.trap->type, "TrapType(", ")");
        json.plain("trap_oid", as_dotted_numbers(pdu.trap->enterprise));
        json.address("trap_address", pdu.trap->agent);
    }
    if (pdu.bindings.empty()) return;
    json.open_array("vars");
    for (ber::Reader bindings{pdu.bindings}; !bindings.empty();)
        json.plain(as_dotted_numbers(read_variable_name(bindings)));
    json.close_array();
}

// These two are no secret, and their use is worth knowing of.
bool is_well_known(Bytes community) { return community == "public" || community == "private"; }

void write_message(JsonWriter& json, const Transaction& transaction, bool shows_passwords) {
    const auto& message = static_cast<const Message&>(transaction);
    const Fields& fields = message.fields;
    json.open("snmp");
    json.number("version", message.flow_version);
    if (fields.pdu) {
        write_pdu(json, *fields.pdu);
        if (fields.community && (shows_passwords || is_well_known(*fields.community)))
            json.text("community", *fields.community);
        if (fields.user) json.text("usm", *fields.user);
    } else {
        json.text("pdu_type", "encrypted");
    }
    json.close();
}

}  // namespace

void describe(JsonWriter& json, const Transaction& transaction) {
    write_message(json, transaction, false);
}

void describe_with_passwords(JsonWriter& json, const Transaction& transaction) {
    write_message(json, transaction, true);
}

}  // namespace hornbill::snmp
