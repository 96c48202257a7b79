#pragma once

#include "threads/layout.h"

namespace hornbill {

// Gives the layout's threads their CPUs and priorities: first by their sets, and then, to those
// whose set names no CPUs, whole cores before hyperthreads, near the reader.
void place_threads(Layout& layout, const Topology& topology, const Threading& threading);

}  // namespace hornbill
