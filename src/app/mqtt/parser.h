#pragma once

#include "protocol/protocol.h"

namespace hornbill::mqtt {

inline constexpr auto frame_names = std::to_array<std::string_view>({"pdu", "header", "data"});

Recognition recognise(const Sample& sample);
struct ParserSettings {
    std::uint64_t longest_body;
    std::size_t most_transactions;
    std::size_t most_messages;  // in one exchange
    std::size_t most_subscribe_topics, most_unsubscribe_topics;
};

inline constexpr auto setting_rows = table_of<ParserSettings>({
    {"max-tx", as::count<&ParserSettings::most_transactions>, "1024",
     "Open transactions in a flow"},
    {"max-msg-length", as::size<&ParserSettings::longest_body>, "1 MiB",
     "The longest message that is parsed"},
    {"max-messages", as::count<&ParserSettings::most_messages>, "1024",
     "Messages kept in one transaction"},
    {"subscribe-topic-match-limit", as::count<&ParserSettings::most_subscribe_topics>, "100",
     "Topics of a SUBSCRIBE that rules see; 0 is all"},
    {"unsubscribe-topic-match-limit", as::count<&ParserSettings::most_unsubscribe_topics>, "100",
     "Topics of an UNSUBSCRIBE that rules see; 0 is all"},
});

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::mqtt
