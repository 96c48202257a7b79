// What became of a rule, ready to be shown.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/explain/attempt.h"
#include "commands/explain/catalogue.h"

namespace hornbill::explain {

// One attempt, with what the engine found for each condition.
struct Exhibit {
    enum class Kind : std::uint8_t { alert, match, miss };
    struct Finding {
        std::string text;
        Attempt::Status status;
        std::optional<std::size_t> buffer;        // in which it is a step
        std::vector<std::string> values{};        // those that it has compared
        std::vector<std::string> other_values{};  // elsewhere in the flow
        std::string remark{};
    };
    struct Buffer {
        std::string name;
        Sighting sighting;
    };

    Kind kind;
    Scene scene;
    std::string place;     // the scene in words
    std::string protocol;  // empty if none was recognised
    std::vector<Finding> findings{};
    std::vector<Buffer> buffers{};
    std::vector<std::string> notes{};
};

struct Explanation {
    enum class Verdict : std::uint8_t { alert, match, no_match, not_loaded };
    struct Stop {
        std::string condition;
        std::uint64_t flows;
    };

    Listing rule;
    Verdict verdict;
    // The two parts of the first sentence. These and the notes are printable but for line ends.
    std::string headline{}, sequel{};
    std::vector<std::string> notes{};
    std::uint64_t packets = 0, flows = 0, matches = 0, alerts = 0;
    std::vector<Stop> stops{};
    bool stops_are_of_all_flows = true;
    std::vector<Exhibit> exhibits{};
};

std::string as_text(const Explanation& explanation, bool has_colour);
// One object on one line.
std::string as_json(const Explanation& explanation);

}  // namespace hornbill::explain
