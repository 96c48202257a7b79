#include "capture/file/directory.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/wall_clock.h"
#include "capture/file/capture_file.h"

namespace hornbill {

namespace fs = std::filesystem;

std::optional<FileVersion> FileVersion::of(const std::string& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return FileVersion{
        status.st_ino, static_cast<std::uint64_t>(status.st_size),
        Time{Seconds{status.st_mtim.tv_sec} + Microseconds{status.st_mtim.tv_nsec / 1000}}};
}

// A link counts unless it leads to a file that is read anyway, as one to the latest capture does.
// A link to a directory might loop.
std::vector<std::string> CaptureDirectory::list() try {
    std::vector<std::string> files;
    std::set<std::string> links, skipped;
    const auto is_news = [&](const std::string& path) {
        skipped.insert(path);
        return !skipped_.contains(path);
    };
    std::error_code has_vanished;
    for (fs::recursive_directory_iterator entry{path_}; entry != fs::end(entry); ++entry) {
        const std::string path = entry->path();
        const bool is_link = entry->is_symlink(has_vanished);
        const bool is_file = entry->is_regular_file(has_vanished);
        if (is_file && is_link) {
            links.insert(path);
        } else if (is_file) {
            files.push_back(path);
        } else if (is_link || !entry->is_directory(has_vanished)) {
            if (is_news(path)) messages_.warning("skipping {}, which is not a regular file", path);
        } else if (!recursive_) {
            entry.disable_recursion_pending();
            if (is_news(path))
                messages_.notice("skipping the directory {}; --pcap-file-recursive would read it",
                                 path);
        } else if (::faccessat(AT_FDCWD, path.c_str(), R_OK | X_OK, AT_EACCESS) != 0) {
            // Such as lost+found, at the top of a disk for captures.
            const std::string reason = last_error();
            entry.disable_recursion_pending();
            if (is_news(path)) messages_.warning("cannot list {}: {}; skipping it", path, reason);
        }
    }
    skipped_ = std::move(skipped);
    if (links.empty()) return files;

    std::set<fs::path> targets;
    for (const std::string& path : files) targets.insert(fs::canonical(path, has_vanished));
    for (const std::string& path : links)
        if (targets.insert(fs::canonical(path, has_vanished)).second) files.push_back(path);
    return files;
} catch (const fs::filesystem_error& error) {
    throw Error{"cannot list {}: {}", error.path1().empty() ? path_ : error.path1().string(),
                error.code().message()};
}

void CaptureDirectory::refresh(Seconds delay) {
    std::map<std::string, Entry> present;
    for (std::string& path : list()) {
        const std::optional<FileVersion> version = FileVersion::of(path);
        if (!version) continue;
        if (const auto known = known_.find(path);
            known != known_.end() && known->second.version == *version) {
            present.insert(known_.extract(known));
            continue;
        }
        // A date in the future tells nothing, so such a file is watched for the whole delay.
        const auto age = std::clamp<Microseconds>(wall_clock() - version->modified, {}, delay);
        const Entry entry{*version, Clock::now() + delay - age, CaptureFile::first_time_in(path)};
        present.emplace(std::move(path), entry);
    }
    known_ = std::move(present);
}

std::vector<std::string> CaptureDirectory::take_new_files(Seconds delay) {
    refresh(delay);
    // Copying changes the times of modification, so those are no guide. Equals go by name.
    std::vector<decltype(known_)::pointer> waiting;
    for (auto& file : known_)
        if (!file.second.is_taken) waiting.push_back(&file);
    std::ranges::stable_sort(waiting, {},
                             [](const auto* file) { return file->second.first_packet; });

    // A file lets an earlier one that has just come go first, but waits no more than another delay.
    const Clock::time_point now = Clock::now();
    std::vector<std::string> taken;
    Seconds patience{0};
    for (auto* file : waiting) {
        auto& [path, entry] = *file;
        entry.is_taken = now >= entry.ripe_at + patience;
        if (entry.is_taken) {
            taken.push_back(path);
        } else if (entry.first_packet) {
            patience = delay;
        }
    }
    return taken;
}

}  // namespace hornbill
