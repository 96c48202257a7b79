#include "app/smtp/eve.h"

#include <vector>

#include "app/smtp/transaction.h"
#include "base/text.h"
#include "codec/digests.h"

namespace hornbill::smtp {
namespace {

// A header field that `extended` or `custom` can add.
struct ExtraField {
    JsonWriter::Key key;
    FieldName name;
    bool is_extended = false;
};

constexpr auto extra_fields = std::to_array<ExtraField>({
    {"reply_to", "reply-to"},
    {"bcc", "bcc", true},
    {"message_id", "message-id", true},
    {"subject", "subject", true},
    {"x_mailer", "x-mailer", true},
    {"user_agent", "user-agent", true},
    {"received", "received"},
    {"x_originating_ip", "x-originating-ip"},
    {"in_reply_to", "in-reply-to"},
    {"references", "references"},
    {"importance", "importance"},
    {"priority", "priority"},
    {"sensitivity", "sensitivity"},
    {"organization", "organization"},
    {"content_md5", "content-md5"},
    {"date", "date"},
});

void write_list(JsonWriter& json, JsonWriter::Key key, const ByteList& list,
                bool reversed = false) {
    if (list.empty()) return;
    json.open_array(key);
    for (std::size_t at = 0; at < list.size(); ++at)
        json.text(list[reversed ? list.size() - 1 - at : at]);
    json.close_array();
}

// Removes the text up to the first comma outside quotes, and returns it.
Bytes take_address(Bytes& list) {
    list = after(list, list.find_first_not_of(" \t,"));
    std::size_t size = 0;
    for (bool quoted = false; size < list.size() && (quoted || list[size] != ','); ++size)
        if (list[size] == '"') quoted = !quoted;
    const Bytes address = first(list, size);
    list = after(list, size);
    return address;
}

void write_addresses(JsonWriter& json, JsonWriter::Key key, std::optional<Bytes> field) {
    Bytes list = field.value_or("");
    Bytes address = take_address(list);
    if (address.empty()) return;
    json.open_array(key);
    for (; !address.empty(); address = take_address(list)) json.text(address);
    json.close_array();
}

void write_envelope(JsonWriter& json, const Delivery& delivery) {
    json.open("smtp");
    if (delivery.helo) json.text("helo", delivery.helo->view());
    if (delivery.sender) json.text("mail_from", delivery.sender->view());
    write_list(json, "rcpt_to", delivery.recipients);
    json.close();
}

void write_basics(JsonWriter& json, const Mail& mail) {
    if (const auto from = mail.header.field("from")) json.text("from", *from);
    write_addresses(json, "to", mail.header.field("to"));
    write_addresses(json, "cc", mail.header.field("cc"));
    json.text("status", "PARSE_DONE");
    write_list(json, "attachment", mail.attachments);
    write_list(json, "url", mail.urls, true);
}

class SmtpRecorder final : public Recorder {
public:
    explicit SmtpRecorder(const LogOptions& options) : md5_{options.md5} {
        // Names that are not known are passed over: Suricata's own example has one.
        for (const ExtraField& field : extra_fields) {
            const auto names_it = [&](const std::string& name) {
                return name == field.key.text || equals_nocase(name, field.name.name());
            };
            if ((options.extended && field.is_extended) ||
                std::ranges::any_of(options.custom, names_it))
                extras_.push_back(field);
        }
    }

    void write(const Transaction& transaction, RecordSink& sink) const override {
        const Delivery& delivery = Delivery::of(transaction);
        JsonWriter& json = sink.begin(Direction::to_server);
        json.number("tx_id", delivery.id);
        write_envelope(json, delivery);
        if (delivery.mail) {
            json.open("email");
            write_basics(json, *delivery.mail);
            write_extras(json, *delivery.mail);
            json.close();
        }
        sink.end();
    }

private:
    void write_extras(JsonWriter& json, const Mail& mail) const {
        for (const ExtraField& field : extras_) {
            if (field.name == FieldName{"received"}) {
                write_list(json, field.key, mail.header.received);
            } else if (field.name == FieldName{"bcc"}) {
                write_addresses(json, field.key, mail.header.field(field.name));
            } else if (const auto value = mail.header.field(field.name)) {
                json.text(field.key, *value);
            }
        }
        if (const auto subject = mail.header.field("subject"); subject && md5_.subject)
            json.hex("subject_md5", md5(*subject).view());
        if (mail.body_md5 && md5_.body) json.hex("body_md5", mail.body_md5->view());
    }

    std::vector<ExtraField> extras_;
    Digested md5_;
};

}  // namespace

Digested read_digested(const Setting& list) {
    Digested parts;
    for (const std::string& name : list.texts()) {
        if (name != "body" && name != "subject")
            list.refuse("expected a list of 'body' and 'subject'");
        (name == "body" ? parts.body : parts.subject) = true;
    }
    return parts;
}

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    return std::make_unique<SmtpRecorder>(record_rows.read(options));
}

Describer make_describer(const Setting& /*alert_options*/) {
    return [](JsonWriter& json, const Transaction& transaction) {
        const Delivery& delivery = Delivery::of(transaction);
        write_envelope(json, delivery);
        if (!delivery.mail) return;
        json.open("email");
        write_basics(json, *delivery.mail);
        json.close();
    };
}

void describe_fields(JsonWriter& json, const Transaction& transaction) {
    const std::optional<Mail>& mail = Delivery::of(transaction).mail;
    if (!mail) return;
    const auto write = [&](JsonWriter::Key key, const ByteList& fields) {
        json.open_array(key);
        for (std::size_t index = 0; index < fields.size(); ++index) {
            const Halves field = cut(fields[index], ':');
            json.open();
            json.text("name", trim(field.before));
            json.key("value");
            write_for_script(json, trim(field.after));
            json.close();
        }
        json.close_array();
    };
    json.open("mail");
    write("fields", mail->fields);
    write("part_fields", mail->part_fields);
    json.close();
}

}  // namespace hornbill::smtp
