// The one order of an archive's packets, and how it is cut.
#pragma once

#include "commands/hunt/survey.h"
#include "worker/batch.h"

namespace hornbill::hunt {

// That of the tick before a packet. Its layers have the next ones.
constexpr std::uint64_t serial_of(std::uint64_t number) {
    return number * Batch::serials_of_a_packet;
}

// What lies between two places where the archive can be cut: usually one file. Where files overlap
// in time, it is a part of each, and their packets are merged.
struct Leg {
    struct Part {
        std::size_t file;
        std::uint64_t begin, end;  // of its packets, from 0
    };

    static auto fields(auto& self) {
        return std::tie(self.parts, self.first_packet, self.packets, self.elapsed_before,
                        self.stamp_after, self.joined_keys);
    }

    std::vector<Part> parts;
    std::uint64_t first_packet = 0, packets = 0;  // the first's number is its `pcap_cnt`
    Seconds elapsed_before{};                     // by the capture's clock
    Seconds stamp_after{};                        // the latest that its flows can keep
    std::optional<std::uint64_t> joined_keys;     // in the annex: those of its datagrams
};

struct Plan {
    struct File {
        // Parts are merged by the latest time that each has had. One beyond this is wild.
        Time order_after(Time order, Time time) const {
            return time <= latest_sane ? std::max(order, time) : order;
        }

        std::uint64_t packets = 0, checksum = 0;  // as surveyed
        std::uint64_t end = 0;                    // of the packets that are hunted
        Time earliest, latest;                    // of those, wild or not
        Time latest_sane;
    };
    struct Slice {
        std::size_t first_leg = 0, end_leg = 0;
        std::uint64_t tick = 0;       // in the file of ticks: the last one before it
        std::uint64_t fragments = 0;  // in the annex: the datagrams that are incomplete by then
    };

    static auto fields(auto& self) {
        return std::tie(self.files, self.files_with_secrets, self.legs, self.slices, self.pairs,
                        self.closing, self.warnings);
    }
    static std::string ticks_in(const Folder& folder) { return folder.work("ticks"); }
    static std::string annex_in(const Folder& folder) { return folder.work("annex"); }

    std::span<const Leg> legs_of(const Slice& slice) const {
        return std::span{legs}.subspan(slice.first_leg, slice.end_leg - slice.first_leg);
    }

    std::vector<File> files;  // as in the manifest
    std::vector<std::size_t> files_with_secrets;
    std::vector<Leg> legs;
    std::vector<Slice> slices;  // some may be empty
    std::vector<AnnouncingPair> pairs;
    Batch::TickItem closing{};
    std::vector<std::string> warnings;
};

// Saves it, with the ticks and the annex.
void make_plan(const Hunt& hunt);

}  // namespace hornbill::hunt
