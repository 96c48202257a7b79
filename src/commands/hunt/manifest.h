// What a hunt is about. It is settled at the start, and every later step is held to it.
#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "capture/file/directory.h"
#include "capture/source.h"
#include "commands/hunt/folder.h"

namespace hornbill::hunt {

struct Hunt;

struct ArchiveFile {
    static auto fields(auto& self) { return std::tie(self.path, self.version, self.is_link); }

    // Whether it still has the packets that it had, though it may have more.
    bool is_kept_in(const FileVersion& now) const {
        return now == version || (now.inode == version.inode && now.size > version.size);
    }

    std::string path;
    FileVersion version{};
    bool is_link = false;
};

// All that decides the records, but for the captures: names for the user, with values, sorted.
using Facts = std::vector<std::pair<std::string, std::string>>;

struct Manifest {
    // It changes whenever the layout of any file of a hunt or of the cache does.
    static constexpr std::uint32_t format = 1;
    static constexpr std::size_t most_tasks = 1000;  // the usual limit of a job array

    static auto fields(auto& self) {
        return std::tie(self.facts, self.directory, self.files, self.filter, self.cache, self.tasks,
                        self.scratch, self.began);
    }
    // Throws an Error if another version has made it.
    static Manifest of(const Folder& folder);

    std::uint64_t bytes() const;
    // From any working directory.
    std::string path_of(std::size_t file) const;
    // With the filter, and its secrets where they come. Throws an Error if it is no capture.
    std::unique_ptr<Source> open(std::size_t file, Messages& messages) const;

    Facts facts;
    std::string directory;           // in which the hunt began
    std::vector<ArchiveFile> files;  // by path
    std::string filter, cache;
    std::size_t tasks = 1;
    std::uint64_t scratch = 0;  // the bytes that may be set aside
    Time began;
};

// Opens none of them. Throws an Error if an archive is missing or holds no file.
std::vector<ArchiveFile> list_archives(const Hunt& hunt);

// The program and the settings, and if they are loaded the rules with the files that they read.
Facts facts_of(const Hunt& hunt);
// The file is about to get this content.
void foresee_file(Facts& facts, const std::string& path, Bytes content);
// Of the facts that a survey depends on.
std::string survey_terms(const Hunt& hunt);

// These throw an Error that says what has changed.
void require_same(const Hunt& hunt, const Facts& earlier);
// While the hunt is unfinished, files that are new or have grown are only a warning. One that the
// plan has no use for may be gone.
void require_same(const Hunt& hunt, const std::vector<ArchiveFile>& present);

}  // namespace hornbill::hunt
