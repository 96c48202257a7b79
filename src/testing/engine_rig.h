// For tests: runs the whole engine on rules and traffic, and reads back what it has logged.
#pragma once

#include <map>

#include "app/protocols.h"
#include "base/stats.h"
#include "capture/source.h"
#include "config/config.h"
#include "rules/loader.h"
#include "search/vectors.h"
#include "testing/support.h"
#include "testing/traffic.h"

namespace hornbill {

struct RigSettings {
    std::string yaml{};  // on top of the rig's own; $DIR is the directory of `files`
    std::map<std::string, std::string> files{};  // beside the rules, such as threshold.config
    std::size_t workers = 0;                     // 0 to run on the calling thread
    std::size_t batch_size = 64;
    bool prefilter = true;
    Vectors vectors = best_vectors();
    bool counts_tries = false;
    Protocols protocols = all_protocols();
};

struct Inspection {
    // The sid and packet number of each, as in "1@4 2@end". A pseudo packet has no number.
    std::string alerts() const;
    // From each record of this type, the value at a dotted path: a string as it is, anything else
    // as JSON, and "-" for none. An empty path gives the record.
    std::vector<std::string> values(std::string_view type, std::string_view path) const;
    // The same, with spaces between them.
    std::string column(std::string_view type, std::string_view path) const;

    std::map<std::string, std::string> files;  // logs and saved datasets, by name
    std::string messages;                      // warnings and errors, a line each
    Stats stats;
    std::uint64_t tries = 0;  // of all rules, with `counts_tries`
};

// What a run needs besides its traffic, in a directory that lasts as long as this does.
struct RigSetup {
    RigSetup(std::string_view rule_text, const RigSettings& rig);

    ScratchDirectory directory;
    Config config;
    RuleSources rules;
};

// The traffic must outlive it.
std::unique_ptr<Source> source_of(const Traffic& traffic, std::size_t batch_size = 64);

// The first packet comes at 2024-01-01T00:00:00.001Z. A rule without a sid gets its line's number.
Inspection inspect(std::string_view rules, const Traffic& traffic, const RigSettings& rig = {});

}  // namespace hornbill
