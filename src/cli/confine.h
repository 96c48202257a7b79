#pragma once

#include "cli/launch.h"

namespace hornbill {

// What a run has settled by the time that it is confined.
struct Holdings {
    const Process& process;
    const ControlSocket* socket;
    const Ruleset* rules;
    bool reloads;
};

// If the settings ask for it, keeps the process to the paths that they, the arguments and the rules
// name. It comes after the rules are loaded, and before any thread that lasts.
void confine(const Launch& launch, const Holdings& holdings);

}  // namespace hornbill
