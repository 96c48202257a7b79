// What the system tells of a network card. Whatever it does not tell is left empty.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capture/live/receive_hash.h"
#include "threads/topology.h"

namespace hornbill {

struct Card {
    struct Interrupt {
        unsigned number;
        CpuNumbers cpus;  // where it runs
    };

    std::string name;
    std::optional<unsigned> node{};
    CpuNumbers near{};  // those of that node
    std::optional<std::size_t> queues{};
    std::vector<Interrupt> interrupts{};  // of those
    ReceiveHash hash{};
};

// All but the hash, from /sys and /proc. `root` is put before every path.
Card read_card(const std::string& interface, const std::string& root = "");
// Of a described machine's card, only the place can be known.
Card find_card(const std::string& interface, const Topology& topology);

}  // namespace hornbill
