#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <utility>

namespace hornbill {

// The files that a process keeps for itself, by Linux's Landlock. It can start none as a program.
class Confinement {
public:
    enum class Access : std::uint8_t { read, write, remove };  // writing includes the others

    static bool is_possible();

    // A file, or a directory with all beneath it. One that is missing is passed over.
    void allow(Access access, const std::filesystem::path& path);
    // A file that may be made or replaced. Rights cling to inodes, so that takes its directory,
    // and those of the links on the way to it.
    void allow_around(Access access, const std::filesystem::path& file);
    // What the C library, libmagic, hwloc and the engine itself read of the system.
    void allow_the_system();

    // For good. Before Linux 7.0 it holds only for this thread and those that it starts.
    void enforce() const;

private:
    std::set<std::pair<std::filesystem::path, Access>> paths_;
};

// No process or thread can be started after it, except by root.
void forbid_new_processes();

}  // namespace hornbill
