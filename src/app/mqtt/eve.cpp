#include "app/mqtt/eve.h"

#include <map>

#include "app/common/limited_text.h"
#include "app/common/names.h"
#include "app/common/secrets.h"
#include "app/common/words.h"
#include "app/mqtt/exchange.h"
#include "app/mqtt/properties.h"

namespace hornbill::mqtt {
namespace {

constexpr std::size_t usual_text_limit = 1024;

void write_codes(JsonWriter& json, JsonWriter::Key key, Bytes codes) {
    json.open_array(key);
    for (const char code : codes) json.number(octet(code));
    json.close_array();
}

// Brokers name their methods of authentication as they please.
bool sends_password(Bytes method) {
    return mentions(method, {"PLAIN", "LOGIN", "BASIC", "PASS", "OAUTH", "BEARER", "TOKEN", "JWT",
                             "K8S", "KEY"});
}

class ExchangeRecorder final : public Recorder {
public:
    ExchangeRecorder(bool shows_passwords, std::size_t text_limit)
        : shows_passwords_{shows_passwords}, text_limit_{text_limit} {}

    void write(const Transaction& transaction, RecordSink& sink) const override {
        describe(sink.begin(*transaction.only_direction), transaction);
        sink.end();
    }

    void describe(JsonWriter& json, const Transaction& transaction) const {
        // Each type is a key, so of a repeated acknowledgement only the latest is written.
        std::array<const Message*, type_names.size()> by_type{};
        for (const Message& message : as_exchange(transaction).messages)
            by_type[static_cast<std::size_t>(message.header.type)] = &message;
        json.open("mqtt");
        for (const Message* message : by_type)
            if (message != nullptr && message->header.type != Type::unassigned)
                write_message(json, *message);
        json.close();
    }

private:
    void write_message(JsonWriter& json, const Message& message) const {
        json.key(name_in(type_names, static_cast<std::uint64_t>(message.header.type)));
        json.open();
        json.number("qos", message.header.qos());
        json.flag("retain", (message.header.flags & FixedHeader::retain_flag) != 0);
        json.flag("dup", (message.header.flags & FixedHeader::duplicate_flag) != 0);
        if (message.skipped_size) {
            json.flag("truncated", true);
            json.number("skipped_length", *message.skipped_size);
        } else {
            write_body(json, message);
        }
        json.close();
    }

    void write_body(JsonWriter& json, const Message& message) const {
        if (message.id) json.number("message_id", *message.id);
        switch (message.header.type) {
            case Type::connect: write_connect(json, message.connect, message.memory()); break;
            case Type::connack:
                json.flag("session_present", message.session_present);
                json.number("return_code", *message.reason_code);
                break;
            case Type::publish:
                write_limited(json, "topic", message.topic, text_limit_);
                write_limited(json, "message", message.payload, text_limit_);
                break;
            case Type::subscribe: write_filters(json, message); break;
            // EVE has no place for the properties of these three.
            case Type::unsubscribe: write_filters(json, message); return;
            case Type::suback: write_codes(json, "qos_granted", message.reason_codes); return;
            case Type::unsuback:
                if (!message.reason_codes.empty())
                    write_codes(json, "reason_codes", message.reason_codes);
                return;
            default:
                if (message.reason_code) json.number("reason_code", *message.reason_code);
        }
        write_properties(json, message.properties, message.memory());
    }

    void write_connect(JsonWriter& json, const Connect& connect, Memory& memory) const {
        write_limited(json, "protocol_string", connect.protocol_name,
                      std::max(text_limit_, usual_text_limit));
        json.number("protocol_version", connect.version);
        write_limited(json, "client_id", connect.client_id, text_limit_);
        json.open("flags");
        json.flag("username", connect.has(Connect::user_name_flag));
        json.flag("password", connect.has(Connect::password_flag));
        json.flag("will_retain", connect.has(Connect::will_retain_flag));
        json.flag("will", connect.has(Connect::will_flag));
        json.flag("clean_session", connect.has(Connect::clean_session_flag));
        json.close();
        if (connect.has(Connect::user_name_flag))
            write_limited(json, "username", connect.user_name, text_limit_);
        if (connect.has(Connect::password_flag) && shows_passwords_)
            json.text("password", connect.password);
        if (!connect.has(Connect::will_flag)) return;
        json.open("will");
        write_limited(json, "topic", connect.will_topic, text_limit_);
        write_limited(json, "message", connect.will_message, text_limit_);
        write_properties(json, connect.will_properties, memory);
        json.close();
    }

    // The topics of a SUBSCRIBE share one limit.
    void write_filters(JsonWriter& json, const Message& message) const {
        json.open_array("topics");
        std::size_t room = text_limit_;
        for (Cursor in{message.topic_filters};
             const auto filter = TopicFilter::read(in, message.header.type);) {
            if (message.header.type == Type::unsubscribe) {
                json.text(filter->topic);
                continue;
            }
            json.open();
            write_limited(json, "topic", filter->topic, room);
            json.number("qos", filter->options);
            json.close();
            const std::size_t size = std::min(filter->topic.size(), text_limit_);
            if (size > room) break;
            room -= size;
        }
        json.close_array();
    }

    // Each name is a key, and some stores refuse a record in which a key comes twice. So of the
    // properties with one name only the last is written, which is the one that others would keep.
    void write_properties(JsonWriter& json, Bytes list, Memory& memory) const {
        if (list.empty()) return;
        std::pmr::map<Bytes, std::size_t> still_to_come{&memory};
        bool has_users = false;
        bool hides_data = false;
        for (Cursor in{list}; const std::optional<Property> property = Property::read(in);) {
            ++still_to_come[property->name];
            has_users = has_users || property->is_users;
            if (property->name == "authentication_method" && sends_password(property->text))
                hides_data = !shows_passwords_;
        }
        json.open("properties");
        if (has_users) write_user_properties(json, list);
        for (Cursor in{list}; const std::optional<Property> property = Property::read(in);) {
            if (property->name.empty() || --still_to_come[property->name] > 0 ||
                property->name == "user_properties" ||
                (hides_data && property->name == "authentication_data"))
                continue;
            json.key(property->name);
            if (property->number) {
                json.number(*property->number);
            } else {
                write_limited(json, property->text, text_limit_);
            }
        }
        json.close();
    }

    // Tools for Suricata 8.0.6 look for these under their own names, and later ones here.
    void write_user_properties(JsonWriter& json, Bytes list) const {
        json.open_array("user_properties");
        for (Cursor in{list}; const std::optional<Property> property = Property::read(in);) {
            if (!property->is_users) continue;
            json.open();
            write_limited(json, "key", property->name, text_limit_);
            write_limited(json, "value", property->text, text_limit_);
            json.close();
        }
        json.close_array();
    }

    bool shows_passwords_;
    std::size_t text_limit_;
};

}  // namespace

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    const std::uint64_t limit = text_rows.read(options).longest_text;
    return std::make_unique<ExchangeRecorder>(wants_passwords(options),
                                              limit == 0 ? SIZE_MAX : limit);
}

Describer make_describer(const Setting& /*alert_options*/) {
    return [](JsonWriter& json, const Transaction& transaction) {
        ExchangeRecorder{false, usual_text_limit}.describe(json, transaction);
    };
}

}  // namespace hornbill::mqtt
