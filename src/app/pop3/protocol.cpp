#include "app/pop3/protocol.h"

#include "app/common/openings.h"
#include "app/common/plain_recorder.h"
#include "app/pop3/parser.h"
#include "app/pop3/transaction.h"
#include "base/text.h"

namespace hornbill::pop3 {
namespace {

Recognition recognise(const Sample& sample) {
    if (!sample.likely) return Recognition::no;
    if (sample.direction == Direction::to_client)
        return opens_with(sample.bytes, {"+OK ", "+OK\r", "-ERR ", "-ERR\r"});
    constexpr std::size_t longest_keyword = 16;
    const std::size_t end = first(sample.bytes, longest_keyword + 1).find_first_of(" \r\n");
    const Bytes word = first(sample.bytes, end);
    if (word.size() > longest_keyword || !is_keyword(word)) return Recognition::no;
    return end == Bytes::npos ? Recognition::undecided : Recognition::yes;
}

void write_items(JsonWriter& json, JsonWriter::Key key, const ByteList& list, std::size_t from,
                 std::size_t to) {
    json.open_array(key);
    for (std::size_t at = from; at < std::min(to, list.size()); ++at) json.text(list[at]);
    json.close_array();
}

// How many of a request's words come before its secret (RFC 1939, section 7; RFC 5034).
std::size_t public_words(const ByteList& words) {
    if (equals_nocase(words[0], "PASS")) return 1;
    return equals_nocase(words[0], "AUTH") || equals_nocase(words[0], "APOP") ? 2 : words.size();
}

template <bool with_passwords>
void write_exchange(JsonWriter& json, const Transaction& transaction) {
    const auto& exchange = static_cast<const Exchange&>(transaction);
    json.open("pop3");
    if (!exchange.words.empty()) {
        json.open("request");
        json.text("command", exchange.words[0]);
        write_items(json, "args", exchange.words, 1,
                    with_passwords ? SIZE_MAX : public_words(exchange.words));
        json.close();
    }
    if (exchange.success) {
        json.open("response");
        json.flag("success", *exchange.success);
        json.text("status", *exchange.success ? "OK" : "ERR");
        json.text("header", exchange.header.view());
        write_items(json, "data", exchange.data, 0, SIZE_MAX);
        json.close();
    }
    json.close();
}

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    return options["passwords"].boolean(false)
               ? make_plain_recorder<write_exchange<true>, RecordSource::client>(options)
               : make_plain_recorder<write_exchange<false>, RecordSource::client>(options);
}

}  // namespace

constinit const Protocol protocol{
    .name = "pop3",
    .over_tcp = true,
    .ports = "110",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_plain_describer<write_exchange<false>>,
};

}  // namespace hornbill::pop3
