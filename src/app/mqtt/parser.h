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

inline constexpr auto limit_rows = std::to_array<CounterRow>({
    limit_row("unseen.mqtt.max_tx",
              "MQTT flows had too many open transactions, and the oldest was given up",
              "raise app-layer.protocols.mqtt.max-tx"),
    limit_row("unseen.mqtt.message_length", "MQTT flows had messages that were too long to parse",
              "raise app-layer.protocols.mqtt.max-msg-length"),
    limit_row("unseen.mqtt.messages", "MQTT flows had too many messages in one transaction",
              "raise app-layer.protocols.mqtt.max-messages"),
    limit_row("unseen.mqtt.topics", "MQTT flows had more topics in a message than rules see",
              "raise app-layer.protocols.mqtt.subscribe-topic-match-limit or "
              "unsubscribe-topic-match-limit"),
});
using Limit = LimitIn<limit_rows>;

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::mqtt
