#include "rules/file_reader.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/error.h"
#include "base/file.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;

// Editors and macOS leave hidden files with such names.
bool is_rule_file(const fs::path& path) {
    return path.extension() == ".rules" && !path.filename().native().starts_with('.');
}

std::vector<std::string> rule_files_in_directory(const fs::path& directory) {
    std::vector<std::string> paths;
    std::error_code error, left_to_open;
    for (const fs::directory_entry& entry : fs::directory_iterator{directory, error})
        if (is_rule_file(entry.path()) && !entry.is_directory(left_to_open))
            paths.push_back(entry.path());
    if (error) throw Error{"cannot read {}: {}", directory.native(), error.message()};
    std::ranges::sort(paths);
    return paths;
}

class ArchiveReader {
public:
    explicit ArchiveReader(const std::string& path) : file_{path, OpenFile::Mode::read} {
        if (!archive_) throw std::bad_alloc{};
        for (const auto enable :
             {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
              archive_read_support_filter_xz, archive_read_support_filter_zstd,
              archive_read_support_format_tar, archive_read_support_format_zip,
              archive_read_support_format_raw, archive_read_support_format_empty})
            enable(archive_.get());
        check(archive_read_open_fd(archive_.get(), file_.descriptor(), block_.size()));
    }

    // None if it is a plain file.
    std::optional<std::map<std::string, std::string>> members() {
        std::map<std::string, std::string> all;
        for (archive_entry* entry = nullptr;;) {
            const auto status = check(archive_read_next_header(archive_.get(), &entry));
            const int format = archive_format(archive_.get());
            if (format == ARCHIVE_FORMAT_RAW || format == ARCHIVE_FORMAT_EMPTY) {
                if (archive_filter_count(archive_.get()) == 1) return std::nullopt;
                throw Error{"{} is compressed, but is no archive; unpack it first", file_.path()};
            }
            if (status == ARCHIVE_EOF) return all;
            const char* spelt = archive_entry_pathname(entry);
            if (spelt == nullptr) continue;
            const fs::path name = (fs::path{"/"} / spelt).lexically_normal().relative_path();
            if (archive_entry_filetype(entry) == AE_IFREG &&
                archive_entry_hardlink(entry) == nullptr) {
                all[name] = content();
            } else if (is_rule_file(name) && archive_entry_filetype(entry) != AE_IFDIR) {
                throw Error{"{}: {} is a link; unpack the archive first", file_.path(),
                            name.native()};
            }
        }
    }

private:
    std::string content() {
        constexpr std::size_t largest_archive = std::size_t{1} << 30U;
        std::string bytes;
        while (const auto count = static_cast<std::size_t>(
                   check(archive_read_data(archive_.get(), block_.data(), block_.size()), 0))) {
            unpacked_ += count;
            if (unpacked_ > largest_archive)
                throw Error{"{} unpacks to more than the limit of 1 GiB", file_.path()};
            bytes.append(block_.data(), count);
        }
        return bytes;
    }

    la_ssize_t check(la_ssize_t result, la_ssize_t least = ARCHIVE_WARN) const {
        if (result >= least) return result;
        const char* reason = archive_error_string(archive_.get());
        throw Error{"cannot read {}: {}", file_.path(),
                    reason != nullptr ? reason : "it is damaged"};
    }

    OpenFile file_;
    std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                    archive_read_free};
    std::vector<char> block_ = std::vector<char>(std::size_t{64} << 10U);
    std::size_t unpacked_ = 0;
};

}  // namespace

std::vector<std::string> FileReader::rule_files_in(const std::string& path) {
    std::vector<std::string> paths;
    if (std::error_code absent; fs::is_directory(path, absent)) {
        paths = rule_files_in_directory(path);
        if (const fs::path inner = fs::path{path} / "rules";
            paths.empty() && fs::is_directory(inner, absent))
            paths = rule_files_in_directory(inner);
    } else if (const Members* members = archive(path)) {
        for (const auto& [name, content] : *members)
            if (is_rule_file(name)) paths.push_back(fs::path{path} / name);
    } else {
        return {path};
    }
    if (paths.empty()) throw Error{"there is no file *.rules in {}", path};
    return paths;
}

bool FileReader::exists(const std::string& path) {
    std::error_code absent;
    return fs::exists(path, absent) || is_member(path);
}

std::string FileReader::read(const std::string& path, std::size_t size_limit) {
    const std::string* content = member(path);
    return content != nullptr ? as_text(*content, path, size_limit)
                              : read_text_file(path, size_limit);
}

// A pipe cannot be looked into and then read.
const FileReader::Members* FileReader::archive(const std::string& path) {
    auto known = archives_.find(path);
    if (known == archives_.end()) {
        if (std::error_code absent; is_rule_file(path) || !fs::is_regular_file(path, absent))
            return nullptr;
        known = archives_.emplace(path, ArchiveReader{path}.members()).first;
    }
    return known->second ? &*known->second : nullptr;
}

const std::string* FileReader::member(const std::string& path) {
    fs::path outer = path;
    std::error_code absent;
    while (outer.has_relative_path() && !fs::exists(outer, absent)) outer = outer.parent_path();
    const Members* members = outer == path ? nullptr : archive(outer);
    if (members == nullptr) return nullptr;
    const auto found = members->find(fs::path{path}.lexically_relative(outer).lexically_normal());
    return found == members->end() ? nullptr : &found->second;
}

}  // namespace hornbill
