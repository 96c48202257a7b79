#include "commands/hunt/folder.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "commands/hunt/manifest.h"

namespace hornbill::hunt {
namespace {

constexpr auto step_names =
    std::to_array<std::string_view>({"survey", "plan", "slice", "seam", "captures", "merge"});

// Of one byte, so that all steps share a file. Unlike `flock`, this works across machines. But
// closing a file drops all of a process's locks on it, so the whole hunt's has a file of its own.
Descriptor lock_byte(const Folder& folder, std::string_view name, std::size_t byte, int command) {
    const std::string path = folder.own(name);
    Descriptor file{::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0660)};
    struct flock range{};
    range.l_type = F_WRLCK;
    range.l_start = static_cast<off_t>(byte);
    range.l_len = 1;
    if (file && ::fcntl(file.get(), command, &range) == 0) return file;
    if (file && (errno == EACCES || errno == EAGAIN))
        throw Error{"another hunt is running in {}", folder.logs};
    throw Error{"cannot lock {}: {}", path, last_error()};
}

}  // namespace

Step Step::named(std::string_view name) {
    const Halves halves = cut(name, '-');
    const auto* kind = std::ranges::find(step_names, halves.before);
    const auto index = parse_integer<std::size_t>(halves.after);
    if (kind == step_names.end() || !index)
        throw Error{"--step: '{}' is no step; --plan lists them", name};
    return {static_cast<Kind>(kind - step_names.begin()), *index};
}

std::string_view Step::name_of(Kind kind) { return step_names[static_cast<std::size_t>(kind)]; }

std::string Step::name() const { return fmt::format("{}-{}", name_of(kind), index); }

std::string Folder::own(std::string_view name) const {
    return std::filesystem::path{logs} / "hunt" / name;
}

std::string Folder::work(std::string_view name) const {
    return std::filesystem::path{own("work")} / name;
}

std::string Folder::of(const Step& step, std::string_view kind) const {
    return work(fmt::format("{}.{}", step.name(), kind));
}

std::string Folder::of(const Step& step, std::uint32_t round, std::string_view kind) const {
    return of(step, fmt::format("{}.{}", round, kind));
}

bool Folder::has_hunt() const {
    std::error_code is_none;
    return std::filesystem::exists(manifest(), is_none);
}

bool Folder::is_finished() const { return exists(outcome()); }

bool exists(const std::string& path) { return std::filesystem::exists(path); }

void require_absent(std::span<const std::string> products) {
    for (const std::string& path : products)
        if (exists(path))
            throw Error{
                "{} is there from another run, and results are never mixed; move it away, or "
                "choose another folder with -l",
                path};
}

void claim(std::span<const std::string> products, const std::string& mark) {
    if (exists(mark)) {
        for (const std::string& path : products) std::filesystem::remove_all(path);
    } else {
        require_absent(products);
        OpenFile{mark, OpenFile::Mode::overwrite}.close();
    }
}

void make_private_directory(const std::string& path) {
    namespace fs = std::filesystem;
    std::error_code failure, has_no_modes;
    if (fs::create_directories(path, failure))
        fs::permissions(path, fs::perms::owner_all, has_no_modes);
    if (failure) throw Error{"cannot make the directory {}: {}", path, failure.message()};
}

Lock::Lock(const Folder& folder) : file_{lock_byte(folder, "lock", 0, F_SETLK)} {}

Lock::Lock(const Folder& folder, const Step& step)
    : file_{lock_byte(folder, "steps.lock",
                      (static_cast<std::size_t>(step.kind) * Manifest::most_tasks) + step.index,
                      F_SETLKW)} {}

}  // namespace hornbill::hunt
