// Hornbill as a library: packets from memory go in, and alerts come out. See library.md.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hornbill {

// A configuration with its compiled rules. Faults are thrown as std::runtime_error.
class Inspector {
public:
    struct Options {
        std::string rule_files{};             // a file or a pattern, as for -S
        std::string config_file{};            // as for -c; without it, the built-in one
        std::vector<std::string> settings{};  // each KEY=VALUE, as for --set
        // Hears of refused rules, and of what a run could not inspect.
        std::function<void(std::string_view)> on_warning{};
    };

    struct Packet {
        std::string_view bytes;  // they must last until the next packet is asked for
        std::chrono::system_clock::time_point time;
        std::uint16_t link_type = 1;  // as in capture files: 1 is Ethernet, and 101 raw IP
    };

    // Its texts last only as long as the call that gets it.
    struct Alert {
        std::uint32_t gid, sid, rev, severity;
        std::string_view signature;
        std::string_view json;  // the whole EVE record
    };

    using Counters = std::map<std::string, std::uint64_t, std::less<>>;  // as in stats.log

    explicit Inspector(const Options& options);
    Inspector(Inspector&& other) noexcept;
    Inspector& operator=(Inspector&& other) noexcept;
    ~Inspector();

    // Inspects packets until `next_packet` has none, all on the calling thread. Each run starts
    // without flows.
    Counters run(const std::function<std::optional<Packet>()>& next_packet,
                 const std::function<void(const Alert&)>& on_alert);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace hornbill
