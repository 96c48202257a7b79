#include "app/ldap/eve.h"

#include "app/common/names.h"
#include "app/common/plain_recorder.h"
#include "app/common/secrets.h"
#include "app/common/words.h"
#include "app/ldap/exchange.h"
#include "base/text.h"

namespace hornbill::ldap {
namespace {

using Key = JsonWriter::Key;

constexpr auto change_names =
    std::to_array<NamedValue>({{"add", 0}, {"delete", 1}, {"replace", 2}});

// RFC 3062.
constexpr Bytes password_modify = "1.3.6.1.4.1.4203.1.11.1";

// Passwords, and the hashes and keys that serve as well.
bool is_password_attribute(Bytes description) {
    const Bytes type = cut(description, ';').before;
    return equals_nocase(last(type, 8), "password") || equals_nocase(last(type, 3), "pwd") ||
           is_one_of(type, {"2.5.4.35", "krbPrincipalKey", "krb5Key", "ipaNTHash", "pwdHistory",
                            "passwordHistory", "sambaPasswordHistory", "ntPwdHistory",
                            "lmPwdHistory", "supplementalCredentials"});
}

// Only a Kerberos ticket or an identity is neither a password or token, nor made from one.
bool may_hold_password(Bytes mechanism, Bytes credentials) {
    constexpr Bytes ntlm_authenticate{"NTLMSSP\0\3", 9};  // MS-NLMP, 2.2.1.3
    return !is_one_of(mechanism, {"GSSAPI", "GSS-SPNEGO", "EXTERNAL"}) ||
           credentials.find(ntlm_authenticate) != Bytes::npos;
}

bool changes_password(const Exchange& exchange) {
    const auto* extension =
        exchange.request ? std::get_if<Extension>(&exchange.request->details) : nullptr;
    return extension != nullptr && extension->name == password_modify;
}

// The key of a request's or an entry's name.
Key key_of_name(Operation operation) {
    switch (operation) {
        case Operation::bind_request: return "name";
        case Operation::search_request:
        case Operation::search_result_entry: return "base_object";
        case Operation::modify_request: return "object";
        case Operation::del_request: return "dn";
        default: return "entry";
    }
}

class ExchangeWriter {
public:
    ExchangeWriter(JsonWriter& json, const Exchange& exchange, bool shows_passwords)
        : json_{json}, exchange_{exchange}, shows_passwords_{shows_passwords} {}

    void write() {
        json_.open("ldap");
        if (exchange_.request) {
            json_.open("request");
            json_.number("message_id", exchange_.request->id);
            write_message(*exchange_.request);
            json_.close();
        }
        if (!exchange_.responses.empty()) {
            json_.open_array("responses");
            for (const Message& response : exchange_.responses) {
                json_.open();
                if (!exchange_.request) json_.number("message_id", response.id);
                write_message(response);
                json_.close();
            }
            json_.close_array();
        }
        json_.close();
    }

private:
    void write_message(const Message& message) {
        operation_ = message.operation;
        const Bytes operation = name_in(operation_names, static_cast<unsigned>(operation_));
        json_.text("operation", operation);
        if (message.name || !std::holds_alternative<std::monostate>(message.details)) {
            json_.key(operation);
            json_.open();
            if (message.result) {
                write_name(json_, "result_code", result_names, message.result->code, "unknown-");
                json_.text("matched_dn", *message.name);
                json_.text("message", message.result->diagnosis);
            } else if (message.name) {
                json_.text(key_of_name(operation_), *message.name);
            }
            std::visit([this](const auto& details) { this->write_part(details); }, message.details);
            json_.close();
        }
        if (!message.controls) return;
        json_.open_array("controls");
        write_objects(*message.controls, read_control);
        json_.close_array();
    }

    void write_part(std::monostate /*nothing*/) {}

    void write_part(const Bind& bind) {
        json_.number("version", bind.version);
        if (!bind.sasl_mechanism) return;
        json_.open("sasl");
        json_.text("mechanism", *bind.sasl_mechanism);
        if (bind.sasl_credentials &&
            (shows_passwords_ || !may_hold_password(*bind.sasl_mechanism, *bind.sasl_credentials)))
            json_.hex("credentials", *bind.sasl_credentials);
        json_.close();
    }

    void write_part(const BindOutcome& outcome) {
        if (outcome.sasl_credentials) json_.hex("server_sasl_creds", *outcome.sasl_credentials);
    }

    void write_part(const Search& search) {
        json_.number("scope", search.scope);
        json_.number("deref_alias", search.dereference);
        json_.number("size_limit", search.size_limit);
        json_.number("time_limit", search.time_limit);
        json_.flag("types_only", search.types_only);
        if (search.present) {
            json_.open("filter");
            json_.text("type", "present");
            json_.text("value", *search.present);
            json_.close();
        }
        write_strings("attributes", search.selectors);
    }

    void write_part(const Entry& entry) {
        if (entry.attributes.empty()) return;
        json_.open_array("attributes");
        write_objects(entry.attributes, read_attribute);
        json_.close_array();
    }

    void write_part(const Attribute& attribute) {
        json_.text(operation_ == Operation::add_request ? Key{"name"} : Key{"type"},
                   attribute.type);
        if (shows_values_of(attribute.type)) write_strings("values", attribute.values);
    }

    void write_part(const Modification& modification) {
        if (modification.changes.empty()) return;
        json_.open_array("changes");
        write_objects(modification.changes, read_change);
        json_.close_array();
    }

    void write_part(const Change& change) {
        write_name(json_, "operation", change_names, change.kind);
        json_.open("modification");
        json_.text("attribute_type", change.attribute.type);
        if (shows_values_of(change.attribute.type))
            write_strings("attribute_values", change.attribute.values);
        json_.close();
    }

    void write_part(const Renaming& renaming) {
        json_.text("new_rdn", renaming.new_name);
        json_.flag("delete_old_rdn", renaming.deletes_old);
        if (renaming.new_superior) json_.text("new_superior", *renaming.new_superior);
    }

    void write_part(const Assertion& assertion) {
        json_.open("attribute_value_assertion");
        json_.text("description", assertion.attribute);
        if (shows_values_of(assertion.attribute)) json_.text("value", assertion.value);
        json_.close();
    }

    void write_part(const Extension& extension) {
        if (extension.name) json_.text("name", *extension.name);
        if (extension.value && (shows_passwords_ || !changes_password(exchange_)))
            json_.text("value", *extension.value);
    }

    void write_part(const Control& control) {
        json_.text("control_type", control.type);
        json_.flag("criticality", control.critical);
        if (control.value) json_.hex("control_value", *control.value);
    }

    template <typename Item>
    void write_objects(Bytes list, Item (*read_item)(ber::Reader&)) {
        for_each(list, read_item, [this](const Item& item) {
            json_.open();
            this->write_part(item);
            json_.close();
        });
    }

    void write_strings(Key key, Bytes list) {
        if (list.empty()) return;
        json_.open_array(key);
        for_each(list, read_string, [this](Bytes text) { json_.text(text); });
        json_.close_array();
    }

    bool shows_values_of(Bytes attribute) const {
        return shows_passwords_ || !is_password_attribute(attribute);
    }

    JsonWriter& json_;
    const Exchange& exchange_;
    bool shows_passwords_;
    Operation operation_{};  // of the message being written
};

template <bool shows_passwords>
void write_record(JsonWriter& json, const Transaction& transaction) {
    ExchangeWriter{json, as_exchange(transaction), shows_passwords}.write();
}

}  // namespace

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    return make_discreet_recorder<write_record<true>, write_record<false>, RecordSource::client>(
        options);
}

Describer make_describer(const Setting& /*alert_options*/) {
    return [](JsonWriter& json, const Transaction& transaction) {
        ExchangeWriter{json, as_exchange(transaction), false}.write();
    };
}

}  // namespace hornbill::ldap
