#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill {
namespace {

int open_flags(OpenFile::Mode mode) {
    if (mode == OpenFile::Mode::read) return O_RDONLY | O_CLOEXEC;
    return O_WRONLY | O_CREAT | O_CLOEXEC | (mode == OpenFile::Mode::append ? O_APPEND : O_TRUNC);
}

void require_size(Bytes text, const std::string& path, std::size_t size_limit) {
    if (text.size() > size_limit)
        throw Error{"{} is larger than the limit of {} MiB", path, size_limit >> 20U};
}

}  // namespace

// Logs hold what was on the wire, so others may not read them.
OpenFile::OpenFile(std::string path, Mode mode)
    : path_{std::move(path)}, descriptor_{::open(path_.c_str(), open_flags(mode), 0640)} {
    if (descriptor_ < 0) fail(mode == Mode::read ? "read" : "write");
}

OpenFile::OpenFile(OpenFile&& other) noexcept
    : path_{std::move(other.path_)}, descriptor_{std::exchange(other.descriptor_, -1)} {}

OpenFile::~OpenFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

std::size_t OpenFile::read(std::span<char> into) {
    while (true) {
        const ssize_t count = ::read(descriptor_, into.data(), into.size());
        if (count >= 0) return static_cast<std::size_t>(count);
        if (errno != EINTR) fail("read");
    }
}

std::size_t OpenFile::read_at(std::uint64_t offset, std::span<char> into) const {
    std::size_t done = 0;
    while (done < into.size()) {
        const std::span<char> rest = into.subspan(done);
        const ssize_t count =
            ::pread(descriptor_, rest.data(), rest.size(), static_cast<off_t>(offset + done));
        if (count == 0) break;
        if (count > 0) done += static_cast<std::size_t>(count);
        if (count < 0 && errno != EINTR) fail("read");
    }
    return done;
}

void OpenFile::seek(std::uint64_t offset) {
    if (::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) fail("read");
}

void OpenFile::write(Bytes bytes) {
    while (!bytes.empty()) bytes.remove_prefix(write_some(bytes));
}

std::size_t OpenFile::write_some(Bytes bytes) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail("write");
    return count < 0 ? 0 : static_cast<std::size_t>(count);
}

void OpenFile::take_back(std::size_t written) {
    if (written == 0 || !size()) return;
    const off_t end = ::lseek(descriptor_, -static_cast<off_t>(written), SEEK_END);
    if (end < 0 || ::ftruncate(descriptor_, end) != 0) fail("write");
}

void OpenFile::set_permissions(unsigned bits) {
    if (size() && ::fchmod(descriptor_, bits) != 0) fail("set the mode of");
}

void OpenFile::close() {
    if (::close(std::exchange(descriptor_, -1)) != 0) fail("write");
}

std::optional<std::uint64_t> OpenFile::size() const {
    struct stat status{};
    if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return static_cast<std::uint64_t>(status.st_size);
}

void OpenFile::fail(std::string_view action) const {
    throw Error{"cannot {} {}: {}", action, path_, last_error()};
}

std::string read_file(const std::string& path, std::size_t size_limit) {
    OpenFile file{path, OpenFile::Mode::read};
    std::string text;
    text.reserve(std::min<std::uint64_t>(file.size().value_or(0), size_limit));
    std::vector<char> block(std::size_t{1} << 16U);
    while (const std::size_t count = file.read(block)) {
        text.append(block.data(), count);
        require_size(text, path, size_limit);
    }
    return text;
}

std::string read_text_file(const std::string& path, std::size_t size_limit) {
    return as_text(read_file(path, size_limit), path, size_limit);
}

std::string as_text(std::string text, const std::string& path, std::size_t size_limit) {
    require_size(text, path, size_limit);
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        throw Error{"{} is in UTF-16; save it as UTF-8", path};
    if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
    return text;
}

void replace_file(const std::string& path, const std::function<void(OpenFile&)>& write) {
    namespace fs = std::filesystem;
    std::error_code absent;
    const bool is_new = !fs::exists(fs::symlink_status(path, absent));
    const std::string target = is_new ? path : fs::canonical(path, absent).string();
    const fs::file_status earlier = fs::status(target, absent);
    if (!is_new && !fs::is_regular_file(earlier)) {
        OpenFile file{path, OpenFile::Mode::overwrite};
        write(file);
        file.close();
        return;
    }
    OpenFile draft{fmt::format("{}.{}.tmp", target, ::getpid()), OpenFile::Mode::overwrite};
    try {
        // Not every file system has modes.
        if (!is_new) fs::permissions(draft.path(), earlier.permissions() & fs::perms::all, absent);
        write(draft);
        if (::fsync(draft.descriptor()) != 0 ||
            std::rename(draft.path().c_str(), target.c_str()) != 0)
            throw Error{"cannot write {}: {}", path, last_error()};
    } catch (...) {
        ::unlink(draft.path().c_str());
        throw;
    }
}

void replace_file(const std::string& path, Bytes content) {
    replace_file(path, [&](OpenFile& file) { file.write(content); });
}

std::vector<Line> content_lines(std::string_view text) {
    const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
    std::vector<Line> lines;
    std::size_t number = 0;
    for (const std::string_view line : split(text, line_end)) {
        ++number;
        if (!line.empty() && line.front() != '#') lines.push_back({line, number});
    }
    return lines;
}

}  // namespace hornbill
