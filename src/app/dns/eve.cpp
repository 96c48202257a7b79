#include "app/dns/eve.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "app/dns/codes.h"
#include "app/dns/record_json.h"
#include "app/dns/transaction.h"
#include "base/text.h"

namespace hornbill::dns {
namespace {

bool wants(const LogOptions& options, const Record& question) {
    return !options.types || (!mnemonic(question.type).empty() &&
                              options.types->contains(static_cast<std::size_t>(question.type)));
}

bool wants(const LogOptions& options, const MessageTransaction& transaction) {
    return (transaction.is_response ? options.responses : options.requests) &&
           std::ranges::any_of(transaction.message[Section::questions],
                               [&](const Record& question) { return wants(options, question); });
}

// As in Suricata, the environment can give the default version.
LogOptions read_log_options(const Setting& setting) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing changes the environment
    const char* variable = std::getenv("SURICATA_EVE_DNS_VERSION");
    LogOptions options = record_rows.read({});
    if (variable != nullptr && trim(variable) == "2") options.version = 2;
    record_rows.update(options, setting);
    return options;
}

void append_mnemonic(ByteBuffer& out, std::string_view name, unsigned value) {
    if (name.empty()) {
        append_decimal(out, value);
    } else {
        out.append(name);
    }
}

void write_type(JsonWriter& json, Type type) {
    json.plain("rrtype", [&](ByteBuffer& out) {
        append_mnemonic(out, mnemonic(type), static_cast<unsigned>(type));
    });
}

void write_rcode(JsonWriter& json, const Header& header) {
    json.plain("rcode", [&](ByteBuffer& out) {
        append_mnemonic(out, mnemonic<rcode_names>(header.rcode()), header.rcode());
    });
}

void write_header(JsonWriter& json, const Header& header) {
    json.number("id", header.id);
    json.plain("flags", [&](ByteBuffer& out) {
        std::array<char, 4> digits{};
        char* end = std::to_chars(digits.begin(), digits.end(), header.flags, 16).ptr;
        out.append({digits.begin(), end});
    });
    if (header.has(Flag::response)) json.flag("qr", true);
    if (header.has(Flag::authoritative)) json.flag("aa", true);
    if (header.has(Flag::truncated)) json.flag("tc", true);
    if (header.has(Flag::recursion_desired)) json.flag("rd", true);
    if (header.has(Flag::recursion_available)) json.flag("ra", true);
    if (header.has(Flag::reserved)) json.flag("z", true);
    json.number("opcode", header.opcode());
}

// The key of a record's data in the detailed format. Empty if the data is not logged.
constexpr std::string_view data_key(Type type) {
    switch (type) {
        case Type::a:
        case Type::aaaa:
        case Type::cname:
        case Type::mx:
        case Type::ns:
        case Type::null:
        case Type::ptr:
        case Type::txt: return "rdata";
        case Type::opt: return "opt";
        case Type::soa: return "soa";
        case Type::srv: return "srv";
        case Type::sshfp: return "sshfp";
    }
    return {};
}

void open_entry(JsonWriter& json, const Message& message, const Record& record) {
    json.open();
    write_owner(json, message, record);
    write_type(json, record.type);
    json.number("ttl", record.ttl);
}

// One entry, except that each string of TXT has its own.
void write_detailed(JsonWriter& json, const Message& message, const Record& record) {
    if (record.type == Type::txt) {
        for_each_string(message[record.data], [&](Bytes string) {
            open_entry(json, message, record);
            json.text("rdata", string);
            json.close();
        });
        return;
    }
    open_entry(json, message, record);
    if (const std::string_view key = data_key(record.type); !key.empty()) {
        json.key(key);
        write_data(json, message, record);
        write_data_truncation(json, record);
    }
    json.close();
}

constexpr bool is_grouped(Type type) { return !data_key(type).empty() && type != Type::opt; }

// The data of the answers by type, with the types in order of appearance.
void write_grouped(JsonWriter& json, const Message& message) {
    const std::span<const Record> answers = message[Section::answers];
    IndexSet<static_cast<std::size_t>(Type::sshfp) + 1> written;
    json.open("grouped");
    for (const Record& leader : answers) {
        const auto type = static_cast<std::size_t>(leader.type);
        if (!is_grouped(leader.type) || written.contains(type)) continue;
        written.insert(type);
        json.key(mnemonic(leader.type));
        json.open_array();
        for (const Record& record : answers) {
            if (record.type != leader.type) continue;
            if (record.type == Type::txt) {
                for_each_string(message[record.data], [&](Bytes string) { json.text(string); });
            } else {
                write_data(json, message, record);
            }
        }
        json.close_array();
    }
    json.close();
}

void write_resource_records(JsonWriter& json, const Message& message, const LogOptions& options) {
    const auto write = [&](const Record& record) { write_detailed(json, message, record); };
    if (options.formats.detailed) write_section(json, "answers", message, Section::answers, write);
    if (options.formats.grouped && !message[Section::answers].empty()) write_grouped(json, message);
    write_section(json, "authorities", message, Section::authorities, write);
    write_section(json, "additionals", message, Section::additionals, write);
}

void write_version_3(JsonWriter& json, const MessageTransaction& transaction,
                     const LogOptions& options) {
    const Message& message = transaction.message;
    json.open("dns");
    json.raw(transaction.is_response ? Bytes{R"("version":3,"type":"response")"}
                                     : Bytes{R"("version":3,"type":"request")"});
    json.number("tx_id", transaction.id);
    write_header(json, message.header());
    write_rcode(json, message.header());
    write_section(json, "queries", message, Section::questions, [&](const Record& question) {
        if (!wants(options, question)) return;
        json.open();
        write_owner(json, message, question);
        write_type(json, question.type);
        json.close();
    });
    write_resource_records(json, message, options);
    json.close();
}

void write_version_2_query(JsonWriter& json, const MessageTransaction& transaction,
                           const Record& question) {
    const Header& header = transaction.message.header();
    json.open("dns");
    json.raw(R"("version":2,"type":"query")");
    json.number("id", header.id);
    write_owner(json, transaction.message, question);
    write_type(json, question.type);
    json.number("tx_id", transaction.id);
    if (header.has(Flag::reserved)) json.flag("z", true);
    json.number("opcode", header.opcode());
    json.close();
}

void write_version_2_answer(JsonWriter& json, const Message& message, const LogOptions& options) {
    const Record& question = message[Section::questions].front();
    json.open("dns");
    json.raw(R"("version":2,"type":"answer")");
    write_header(json, message.header());
    write_owner(json, message, question);
    write_type(json, question.type);
    write_rcode(json, message.header());
    write_resource_records(json, message, options);
    json.close();
}

class DnsRecorder final : public Recorder {
public:
    explicit DnsRecorder(const Setting& options) : options_{read_log_options(options)} {}

    void write(const Transaction& any, RecordSink& sink) const override {
        const MessageTransaction& transaction = as_message(any);
        if (!wants(options_, transaction)) return;

        // Version 2 always names the client as the source, and has a record for each question.
        if (options_.version == 3) {
            write_version_3(sink.begin(*transaction.only_direction), transaction, options_);
            sink.end();
        } else if (transaction.is_response) {
            write_version_2_answer(sink.begin(Direction::to_server), transaction.message, options_);
            sink.end();
        } else {
            for (const Record& question : transaction.message[Section::questions]) {
                if (!wants(options_, question)) continue;
                write_version_2_query(sink.begin(Direction::to_server), transaction, question);
                sink.end();
            }
        }
    }

private:
    LogOptions options_;
};

}  // namespace

Formats read_formats(const Setting& list) {
    if (list.texts().empty()) return {};
    Formats formats{.detailed = false, .grouped = false};
    for (const std::string& format : list.texts()) {
        const bool detailed = equals_nocase(format, "detailed");
        if (!detailed && !equals_nocase(format, "grouped"))
            list.refuse("'" + format + "' is neither 'detailed' nor 'grouped'");
        (detailed ? formats.detailed : formats.grouped) = true;
    }
    return formats;
}

TypeSet read_types(const Setting& list) {
    TypeSet types;
    for (const std::string& name : list.texts()) {
        const auto* type = std::ranges::find_if(
            type_names, [&](const NamedValue& row) { return equals_nocase(row.name, name); });
        if (type == type_names.end()) list.refuse("'" + name + "' is not a DNS record type");
        types.insert(type->value);
    }
    return types;
}

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    return std::make_unique<DnsRecorder>(options);
}

Describer make_describer(const Setting& /*alert_options*/) {
    return [](JsonWriter& json, const Transaction& transaction) {
        write_version_3(json, as_message(transaction), {.formats = {.grouped = false}});
    };
}

Describer make_carried_writer(const Setting& options) {
    return [options = read_log_options(options)](JsonWriter& json, const Transaction& any) {
        if (wants(options, as_message(any))) write_version_3(json, as_message(any), options);
    };
}

void describe_records(JsonWriter& json, const Transaction& transaction) {
    if (!as_message(transaction).is_response) return;
    const Message& message = as_message(transaction).message;
    const auto write = [&](const Record& record) {
        open_entry(json, message, record);
        json.key("data");
        write_data(json, message, record);
        json.close();
    };
    write_section(json, "answers", message, Section::answers, write);
    write_section(json, "authorities", message, Section::authorities, write);
}

}  // namespace hornbill::dns
