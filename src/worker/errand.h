#pragma once

#include <functional>

#include "detect/host_state.h"
#include "flow/flow.h"

namespace hornbill {

// What another thread wants done with state that only workers may touch. It rides on a batch.
// Each part may be missing.
struct Errand {
    std::function<void(const Flow&)> for_each_flow{};  // by all workers at once; it must not throw
    std::function<void(HostState&)> in_turn{};         // by one worker, behind the gate
    // By the sender, before the engine can save its datasets or change its rules.
    std::function<void()> afterwards{};
};

}  // namespace hornbill
