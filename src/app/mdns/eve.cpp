#include "app/mdns/eve.h"

#include <algorithm>
#include <charconv>

#include "app/dns/codes.h"
#include "app/dns/record_json.h"
#include "app/dns/transaction.h"
#include "base/text.h"

namespace hornbill::mdns {
namespace {

using dns::Flag, dns::Record, dns::Section;

constexpr auto flag_names = std::to_array<std::pair<Flag, std::string_view>>({
    {Flag::authoritative, R"("aa")"},
    {Flag::truncated, R"("tc")"},
    {Flag::recursion_desired, R"("rd")"},
    {Flag::recursion_available, R"("ra")"},
    {Flag::reserved, R"("z")"},
    {Flag::authentic_data, R"("ad")"},
    {Flag::checking_disabled, R"("cd")"},
});

void write_flags(JsonWriter& json, const dns::Header& header) {
    bool opened = false;
    for (const auto& [flag, name] : flag_names) {
        if (!header.has(flag)) continue;
        if (!opened) json.open_array("flags");
        opened = true;
        json.raw(name);
    }
    if (opened) json.close_array();
}

// A type's name in lower case, or else its number.
class TypeLabel {
public:
    explicit TypeLabel(dns::Type type) {
        const std::string_view name = dns::mnemonic(type);
        const auto number = static_cast<unsigned>(type);
        char* end = name.empty() ? std::to_chars(text_.begin(), text_.end(), number).ptr
                                 : std::ranges::transform(name, text_.begin(), to_lower).out;
        size_ = Bytes{text_.begin(), end}.size();
    }

    Bytes view() const { return {text_.data(), size_}; }

private:
    std::array<char, 16> text_{};
    std::size_t size_;
};

// The data stands under the name of its type.
void write_resource_record(JsonWriter& json, const dns::Message& message, const Record& record) {
    json.open();
    dns::write_owner(json, message, record);
    json.key(TypeLabel{record.type}.view());
    dns::write_data(json, message, record);
    dns::write_data_truncation(json, record);
    json.close();
}

void describe(JsonWriter& json, const Transaction& any) {
    const dns::MessageTransaction& transaction = dns::as_message(any);
    const dns::Message& message = transaction.message;
    json.open("mdns");
    json.raw("type", transaction.is_response ? Bytes{R"("response")"} : Bytes{R"("request")"});
    json.number("id", message.header().id);
    write_flags(json, message.header());
    json.number("opcode", message.header().opcode());
    json.number("rcode", message.header().rcode());
    dns::write_section(json, "queries", message, Section::questions, [&](const Record& question) {
        json.open();
        dns::write_owner(json, message, question);
        json.plain("rrtype", [&](ByteBuffer& out) { out.append(TypeLabel{question.type}.view()); });
        json.close();
    });
    const auto write = [&](const Record& record) { write_resource_record(json, message, record); };
    dns::write_section(json, "answers", message, Section::answers, write);
    dns::write_section(json, "authorities", message, Section::authorities, write);
    dns::write_section(json, "additionals", message, Section::additionals, write);
    json.close();
}

class MdnsRecorder final : public Recorder {
public:
    void write(const Transaction& transaction, RecordSink& sink) const override {
        describe(sink.begin(Direction::to_server), transaction);
        sink.end();
    }
};

}  // namespace

std::unique_ptr<Recorder> make_recorder(const Setting& /*options*/) {
    return std::make_unique<MdnsRecorder>();
}

Describer make_describer(const Setting& /*alert_options*/) { return describe; }

}  // namespace hornbill::mdns
