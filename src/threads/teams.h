// How many workers a run has, and which interfaces they read.
#pragma once

#include <string>
#include <vector>

#include "threads/threading.h"
#include "threads/topology.h"

namespace hornbill {

struct Team {
    std::vector<std::string> interfaces;  // none for files
    std::size_t workers = 0;
    std::string reason{};  // for that number
};

// In `workers` mode each interface has a team of its own, and otherwise there is one. Throws an
// Error if they have too many workers.
std::vector<Team> form_teams(const Topology& topology, const Threading& threading);

std::string spell_reasons(const std::vector<Team>& teams);

}  // namespace hornbill
