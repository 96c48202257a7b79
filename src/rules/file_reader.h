// Rules and the files that they name, on disk or in an archive. A member of one has a path as if
// the archive were a directory: `emerging.rules.tar.gz/rules/tor.rules`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hornbill {

// Every failure is an Error that names the file.
class FileReader {
public:
    // The files `*.rules` in an archive; or in a directory, or else in its `rules`; by name. Any
    // other path stands for itself.
    std::vector<std::string> rule_files_in(const std::string& path);

    bool exists(const std::string& path);
    bool is_member(const std::string& path) { return member(path) != nullptr; }
    // As `read_text_file`.
    std::string read(const std::string& path, std::size_t size_limit);

    // An archive is unpacked in memory, once, and stays there until this.
    void release() { archives_.clear(); }

private:
    using Members = std::map<std::string, std::string>;

    // Null if the file is no archive.
    const Members* archive(const std::string& path);
    const std::string* member(const std::string& path);

    std::map<std::string, std::optional<Members>> archives_;
};

}  // namespace hornbill
