// What one pass over a file's headers learns. No rule has a say in it, so it is kept in a cache.
#pragma once

#include "commands/hunt/key_set.h"
#include "commands/hunt/progress.h"

namespace hornbill::hunt {

// Two hosts that seem to announce connections to each other, as FTP does.
struct AnnouncingPair {
    static std::uint64_t identity_of(const Endpoints& ends);

    auto operator<=>(const AnnouncingPair&) const = default;

    std::uint64_t identity;
    Key key;
};

struct Survey {
    // Packets of the same second, one after the other. The capture's clock needs no more.
    struct Run {
        Time first, last;
        std::uint64_t count;
    };
    struct Fragment {
        static auto fields(auto& self) {
            return std::tie(self.index, self.time, self.link, self.bytes);
        }

        std::uint64_t index = 0;  // of the packet, from 0
        Time time;
        LinkType link{};
        std::string bytes;
    };

    static auto fields(auto& self) {
        return std::tie(self.version, self.packets, self.bytes, self.checksum, self.runs, self.keys,
                        self.pairs, self.fragments, self.lacks_fragments, self.has_secrets,
                        self.warnings);
    }
    // Enough to notice that a file is not the one that was surveyed.
    static std::uint64_t checksum_of(const CapturedPacket& packet) {
        return mix(static_cast<std::uint64_t>(packet.time.time_since_epoch().count()),
                   packet.bytes.size());
    }

    FileVersion version{};
    std::uint64_t packets = 0, bytes = 0, checksum = 0;
    std::vector<Run> runs;
    std::vector<Key> keys;
    std::vector<AnnouncingPair> pairs;
    // A datagram may be spread over two files, so only the plan can join them all.
    std::vector<Fragment> fragments;
    bool lacks_fragments = false;  // they were too many to keep
    bool has_secrets = false;      // which no cache may keep
    std::vector<std::string> warnings;
};

class Surveyor {
public:
    explicit Surveyor(const Hunt& hunt);

    // From the cache, or else from the file. One that is no capture has only a warning.
    Survey survey(std::size_t file) const;

private:
    const Hunt& hunt_;
    const std::string terms_;
};

// Surveys a share of the files, and leaves their TLS secrets in the hunt's folder.
void run_survey(const Hunt& hunt, const Step& step, Meter& meter);
// Those of all files, as one key log.
std::string captured_secrets(const Hunt& hunt);

}  // namespace hornbill::hunt
