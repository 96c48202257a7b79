// Carving from the folder of a hunt. Its log says which flows are wanted and when they were, and
// its plan which files have those times, so no rules are needed and no other file is opened.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "commands/carve/pcapng_writer.h"
#include "commands/carve/picker.h"
#include "commands/hunt/plan.h"

namespace hornbill::carve {

class HuntedArchive {
public:
    static bool is_in(const std::string& folder) { return hunt::Folder{folder}.has_hunt(); }

    // Throws an Error if that hunt is not finished.
    HuntedArchive(const std::string& folder, bool wants_secrets);

    // Whether the file is one of its captures, under whatever name.
    bool has(const std::string& path) const;
    // Packets go by their numbers in the hunt. The configuration must be the hunt's.
    Picks pick(const Wanted& wanted, const Setting& config, Messages& messages) const;
    void copy(const Picks& picks, PcapngWriter& writer) const;

private:
    // When a wanted flow was, as far as the log says.
    struct Lifetime {
        std::optional<Time> start;
        Time latest{};
        bool has_ended = false;  // with that
    };
    struct Clues {
        std::map<std::uint64_t, Lifetime> flows;
        std::map<std::uint64_t, std::vector<std::string>> comments;  // by packet
        std::multimap<std::pair<std::string, std::uint64_t>, std::string> comments_by_frame;
        std::vector<std::uint64_t> lone_packets;  // with alerts, and no flow
        std::set<std::uint64_t> missing_sids;
        std::size_t alerts = 0;
    };

    Clues read_log(const Wanted& wanted) const;
    bool may_have(const hunt::Leg& leg, const Lifetime& flow) const;
    // From one leg to the other, and on as far as flows need. Returns the first that is left.
    std::size_t follow(std::size_t first_leg, std::size_t needed_leg, Clues& clues,
                       const Setting& config, Picks& picks, Messages& messages) const;

    hunt::Folder folder_;
    hunt::Manifest manifest_;
    hunt::Plan plan_;
    std::optional<std::string> secrets_;  // of the captures, if picks are to have theirs
};

}  // namespace hornbill::carve
