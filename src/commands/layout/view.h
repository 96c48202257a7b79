// What `hornbill layout` prints.
#pragma once

#include <string>

#include "codec/json.h"
#include "commands/layout/card_review.h"

namespace hornbill {

std::string draw_layout(const Layout& layout, const std::vector<CardReview>& cards,
                        const Topology& topology);
std::string layout_as_json(const Layout& layout, const std::vector<CardReview>& cards,
                           const Topology& topology);

// "2 packages, 2 NUMA nodes, 12 cores, 24 CPUs", of those that may be used.
std::string describe_machine(const Topology& topology);
// The members `machine` and `threads`.
void write_machine(JsonWriter& json, const Topology& topology);
void write_threads(JsonWriter& json, const Layout& layout, const Topology& topology);

}  // namespace hornbill
