#include "app/pop3/protocol.h"

#include "app/common/openings.h"
#include "app/common/plain_recorder.h"
#include "app/common/words.h"
#include "app/pop3/parser.h"
#include "app/pop3/transaction.h"
#include "base/text.h"

namespace hornbill::pop3 {
namespace {

// Redis and others say `+OK` too, so on another port a greeting has to say more.
Recognition recognise_greeting(Bytes bytes) {
    const Recognition opening = opens_with(bytes, {"+OK "});
    if (opening != Recognition::yes) return opening;
    if (line_is_unfinished(bytes)) return Recognition::undecided;
    const Bytes line = cut(bytes, '\n').before;
    return mentions(line, {"POP3", "Dovecot", "server ready"}) ? Recognition::yes : Recognition::no;
}

Recognition recognise(const Sample& sample) {
    if (sample.direction == Direction::to_client)
        return sample.likely ? opens_with_verb(sample.bytes, {"+OK", "-ERR"})
                             : recognise_greeting(sample.bytes);
    if (!sample.likely) return Recognition::no;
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
    return is_one_of(words[0], {"AUTH", "APOP", "SASL"}) ? 2 : words.size();
}

bool response_quotes_secret(const Exchange& exchange) {
    const ByteList& words = exchange.words;
    for (std::size_t at = words.empty() ? 0 : public_words(words); at < words.size(); ++at)
        if (quotes(exchange.header.view(), words[at])) return true;
    return false;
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
        if (with_passwords || !response_quotes_secret(exchange))
            json.text("header", exchange.header.view());
        write_items(json, "data", exchange.data, 0, SIZE_MAX);
        json.close();
    }
    json.close();
}

}  // namespace

constinit const Protocol protocol{
    .name = "pop3",
    .over_tcp = true,
    .ports = "110",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .files_ready = in_response(0),
    .limits = limit_rows,
    .settings = setting_rows,
    .record_settings = password_rows,
    .configure = configure,
    .make_recorder =
        make_discreet_recorder<write_exchange<true>, write_exchange<false>, RecordSource::client>,
    .make_describer = make_plain_describer<write_exchange<false>>,
};

}  // namespace hornbill::pop3
