// What `tune` tunes: a configuration, as it reads files or as a sensor.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "commands/options.h"
#include "threads/layout.h"

namespace hornbill {

// Values by dotted key, so that each changes one setting and leaves the rest of its section.
using Changes = std::map<std::string, std::string>;

std::string as_yaml(const Changes& changes);

struct Subject {
    // It is a sensor if the command line or the configuration says so, unless `for_files`.
    Subject(const Setting& root, const std::optional<LiveRequest>& request, bool for_files);

    // As a run would plan it, with these included.
    Layout plan(const Topology& topology, const Changes& changes = {}) const;
    // Sets a key of the interface's item in `af-packet`, or if it has none, of the default item.
    void change_item(Changes& changes, const std::string& interface, std::string_view key,
                     std::size_t value) const;
    // "capture files", "af-packet on eth0, eth1"
    std::string title() const;

    Setting config;
    std::optional<LiveRequest> sensor;
    std::optional<LiveSettings> live;
    Threading threading;
};

}  // namespace hornbill
