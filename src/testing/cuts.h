// For tests: shows that a parser's results do not depend on where its input is cut.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "testing/parser_rig.h"

namespace hornbill {

struct Turn {
    Direction direction;
    std::string bytes;
};
inline Turn from_client(std::string bytes) { return {Direction::to_server, std::move(bytes)}; }
inline Turn from_server(std::string bytes) { return {Direction::to_client, std::move(bytes)}; }

// The records, events and files of a conversation in which one turn is sent in two pieces.
inline std::string outcome_of(const Protocol& protocol, const ParserRig::Options& options,
                              const std::vector<Turn>& turns, const Turn* cut_turn = nullptr,
                              std::size_t cut = 0) {
    ParserRig rig{protocol, options};
    for (const Turn& turn : turns) {
        // Each piece is a block of its own, so that a sanitizer sees a read past its end.
        const std::size_t size = &turn == cut_turn ? cut : turn.bytes.size();
        rig.send(turn.direction, turn.bytes.substr(0, size));
        if (size < turn.bytes.size() && options.transport == Transport::tcp)
            rig.send(turn.direction, turn.bytes.substr(size));
    }
    rig.close();
    std::string outcome = protocol.make_recorder != nullptr ? rig.records() : "";
    for (const std::string_view event : rig.events()) (outcome += event) += '\n';
    for (const auto& transaction : rig.conversation.transactions)
        for (const auto& file : transaction.files)
            (outcome += file->name.view()) += ' ' + std::to_string(file->size()) + '\n';
    return outcome;
}

// A stream must give the same outcome wherever it is cut. A datagram that is cut short may give
// another, but must leave the outcome of those before it as it was.
inline void expect_any_cut_is_harmless(const Protocol& protocol, const ParserRig::Options& options,
                                       const std::vector<Turn>& turns) {
    const std::string whole = outcome_of(protocol, options, turns);
    ASSERT_FALSE(whole.empty());
    const std::string first_record = whole.substr(0, whole.find('\n'));
    for (const Turn& turn : turns)
        for (std::size_t cut = 1; cut < turn.bytes.size(); ++cut) {
            const std::string outcome = outcome_of(protocol, options, turns, &turn, cut);
            if (options.transport == Transport::tcp) {
                ASSERT_EQ(outcome, whole) << "turn " << &turn - turns.data() << " cut at " << cut;
            } else if (&turn - turns.data() > 1) {
                ASSERT_TRUE(outcome.starts_with(first_record)) << outcome;
            }
        }
}

}  // namespace hornbill
