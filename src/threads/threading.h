// The settings `runmode`, `autofp-scheduler` and `threading`.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "capture/live/live_settings.h"
#include "config/row.h"
#include "threads/cpu_list.h"

namespace hornbill {

inline constexpr std::size_t most_workers = 1024;

enum class RunMode : std::uint8_t { single, autofp, auto_decode, workers };

struct RunModeInfo {
    RunMode mode;
    std::string_view name, help;
};

// Those that can read a file.
inline constexpr auto run_modes = std::to_array<RunModeInfo>({
    {RunMode::single, "single", "one thread reads, inspects and writes"},
    {RunMode::autofp, "autofp",
     "a reader deals flows to workers, and a writer merges their events (default)"},
    {RunMode::auto_decode, "auto", "autofp, with a thread that decodes for all the workers"},
});

inline constexpr RunModeInfo workers_mode{
    RunMode::workers, "workers",
    "live only: each worker reads a socket of its own (default with AF_PACKET)"};

// The jobs that have a CPU set, in the order of a packet's way.
enum class Role : std::uint8_t {
    management,
    receive,
    decode,
    stream,
    worker,
    verdict,
    reject,
    output
};

enum class Priority : std::uint8_t { low, medium, high };

std::string_view name_of(RunMode mode);
std::string_view name_of(Role role);
std::string_view name_of(Priority priority);

struct CpuSet {
    enum class Mode : std::uint8_t { unstated, balanced, exclusive };

    std::string key;  // where it was given, for messages
    CpuList cpus;
    Mode mode = Mode::unstated;
    std::optional<std::size_t> threads;
    CpuList low, medium, high;  // the priorities of threads that stay on these CPUs
    Priority default_priority = Priority::medium;
};

struct Threading {
    // An interface or a queue that is read.
    struct Intake {
        std::string name;
        std::size_t threads = 0;  // 0 for `auto`
    };

    // `workers` is the number from the command line. With an `interface`, the plan is as if that
    // were read. Throws an Error that names the key of a faulty value.
    explicit Threading(const Setting& config, std::optional<std::size_t> workers = std::nullopt,
                       std::string_view interface = {});

    // Fits the run mode and the number of workers to live capture.
    void go_live(const LiveSettings& capture);

    // The interface's own set, or else the general one. Null if there is neither, or no pinning.
    const CpuSet* set_for(Role role, const std::string& interface) const;
    bool has_own_set(Role role, const std::string& interface) const {
        return pin && own_sets.contains({interface, role});
    }
    std::vector<std::string> interface_names() const;
    // Its sets apply to the threads that serve all interfaces.
    std::string first_interface() const { return intakes.empty() ? "" : intakes.front().name; }

    std::optional<RunMode> configured_mode;
    RunMode mode{};  // a file is read in `autofp` mode in place of `workers`
    bool is_live = false;
    bool steer_by_pair = false;
    std::optional<std::size_t> forced_workers;
    std::string_view forced_because = "--threads says so";
    double ratio = 0;
    bool pin = false, autopin = false;
    std::map<Role, CpuSet> sets;
    std::map<std::pair<std::string, Role>, CpuSet> own_sets;  // of interfaces
    std::vector<std::string> unknown_sets;
    std::vector<Intake> intakes;
    bool may_share_workers = false;  // a flow may come by several intakes, and each has fanout

private:
    void read_set(const Setting& named, const Setting& options);
};

extern const SettingRows threading_rows;

}  // namespace hornbill
