#include "output/sinks/file_sink.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <ctime>
#include <filesystem>
#include <functional>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/wall_clock.h"
#include "output/sinks/log_destination.h"
#include "output/sinks/log_mending.h"
#include "output/sinks/reader_sink.h"

namespace hornbill {
namespace {

std::tm local_time(Time time) {
    const std::time_t seconds = epoch_seconds(time);
    std::tm parts{};
    localtime_r(&seconds, &parts);
    return parts;
}

Rotation read_rotation(const Setting& interval) {
    using namespace std::chrono;
    const std::string text = interval.text("?");
    if (text == "minute") return Rotation{minutes{1}, true};
    if (text == "hour") return Rotation{hours{1}, true};
    if (text == "day") return Rotation{days{1}, true};
    constexpr auto units = std::to_array<std::pair<char, Seconds>>(
        {{'s', Seconds{1}}, {'m', minutes{1}}, {'h', hours{1}}, {'d', days{1}}, {'w', weeks{1}}});
    const auto* unit = std::ranges::find(units, text.back(), &std::pair<char, Seconds>::first);
    const auto count = parse_integer<std::uint32_t>(first(text, text.size() - 1));
    if (unit == units.end() || count.value_or(0) == 0 || *count * unit->second > years{100})
        interval.refuse("expected minute, hour, day, or a number with s, m, h, d or w after it");
    return Rotation{*count * unit->second, false};
}

unsigned read_permissions(const Setting& mode) {
    const auto bits = parse_integer<unsigned>(mode.text(), 8);
    if (!bits || *bits > 0777) mode.refuse("expected permissions in octal, such as 640");
    return *bits;
}

constexpr auto file_rows = table_of<LogFile>({
    {"append", as::flag<&LogFile::append>, "yes", "Keep what the file holds"},
    {"filemode", as::parsed<&LogFile::permissions, read_permissions>("permissions in octal"), "",
     "Of the file, if not 640"},
    {"rotate-interval",
     as::parsed<&LogFile::rotation, read_rotation>("minute, hour, day, or such as 30m or 2w"), "",
     "How often the file is opened anew"},
});

// For a larger write Linux takes large pages, which a virtual machine has often given back to its
// host. Getting them again takes several times as long as the write.
Bytes next_piece(Bytes lines) {
    const std::size_t last_break = lines.find('\n', std::size_t{256} << 10U);
    return last_break == Bytes::npos ? lines : first(lines, last_break + 1);
}

class FileSink final : public LogSink {
public:
    explicit FileSink(LogFile log) : log_{std::move(log)} {
        open(log_.append ? OpenFile::Mode::append : OpenFile::Mode::overwrite);
    }

    std::size_t offer(Bytes lines) override {
        if (rotates_at_ && wall_clock() >= *rotates_at_) reopen();
        for (std::size_t written = 0; written < lines.size();) {
            try {
                written += file_->write_some(next_piece(after(lines, written)));
            } catch (const Error&) {
                // A full disk must not leave half a line for the next one to be joined to.
                const std::size_t whole = first(lines, written).rfind('\n') + 1;
                file_->take_back(written - whole);
                if (whole == 0) throw;
                return whole;
            }
        }
        return lines.size();
    }

    void reopen() override { open(OpenFile::Mode::append); }
    void close() override { file_->close(); }
    void report(Stats& stats) const override { stats.add("unseen.torn_lines", torn_lines_); }

private:
    void open(OpenFile::Mode mode) {
        const Time now = wall_clock();
        const std::filesystem::path path = log_.path_at(now);
        std::error_code left_to_open;
        if (path != log_.path)
            std::filesystem::create_directories(path.parent_path(), left_to_open);
        OpenFile file{path, mode};
        if (log_.permissions) file.set_permissions(*log_.permissions);
        if (mend_torn_line(file)) ++torn_lines_;
        file_.emplace(std::move(file));
        if (log_.rotation) rotates_at_ = log_.rotation->due_after(now);
    }

    LogFile log_;
    std::optional<OpenFile> file_;
    std::optional<Time> rotates_at_;
    std::atomic<std::uint64_t> torn_lines_{0};
};

bool is_allowed(const std::filesystem::path& path, int access) {
    return faccessat(AT_FDCWD, path.c_str(), access, AT_EACCESS) == 0;
}

// With `is_made`, the directories that are missing will be made.
bool takes_files(std::filesystem::path directory, bool is_made) {
    while (!is_allowed(directory / ".", W_OK | X_OK)) {
        if (errno != ENOENT || !is_made || !directory.has_relative_path()) return false;
        directory = directory.parent_path();
    }
    return true;
}

void check_file(const LogFile& log) {
    const std::filesystem::path path = log.path_at(wall_clock());
    std::error_code unknown;
    if (std::filesystem::is_directory(path, unknown))
        throw Error{"cannot write {}: Is a directory", path.native()};
    if (is_allowed(path, W_OK)) return;
    const bool is_missing = errno == ENOENT;
    // The run makes the log directory, and those whose names come from the time.
    const bool is_made = path != log.path || log.name.find('/') == std::string::npos;
    if (is_missing && takes_files(path.parent_path(), is_made)) return;
    const std::string reason = last_error();
    if (is_missing && std::filesystem::is_symlink(path, unknown)) return;
    throw Error{"cannot write {}: {}", path.native(), reason};
}

// A capture waits for a pipe's reader to come, and a sensor does not.
std::unique_ptr<LogSink> open_file_or_pipe(const LogFile& log, bool is_for_capture) {
    if (std::error_code absent; !is_for_capture && std::filesystem::is_fifo(log.path, absent))
        return std::make_unique<ReaderSink>(log.path, ReaderLink::Kind::pipe, false);
    return std::make_unique<FileSink>(log);
}

LogDestination to_file(const Setting& entry, const std::string& directory,
                       const std::string& name) {
    const LogFile log = LogFile::read(entry, directory, name);
    return {.path = log.path,
            .open = std::bind_front(open_file_or_pipe, log),
            .check = [log](bool) { check_file(log); },
            .is_emptied = !log.append,
            .file = std::filesystem::path{directory} / cut(name, '%').before};
}

}  // namespace

constinit const SinkType file_sink{file_rows, to_file};

Time Rotation::due_after(Time now) const {
    if (!on_the_clock) return now + period;
    std::tm parts = local_time(now);
    if (period < std::chrono::days{1}) {
        const Seconds into_the_hour{(parts.tm_min * 60) + parts.tm_sec};
        return std::chrono::floor<Seconds>(now) - into_the_hour % period + period;
    }
    // Not every day has 24 hours.
    parts.tm_sec = parts.tm_min = parts.tm_hour = 0;
    parts.tm_isdst = -1;
    ++parts.tm_mday;
    return Time{Seconds{std::mktime(&parts)}};
}

LogFile LogFile::read(const Setting& entry, const std::string& directory, const std::string& name) {
    LogFile log = file_rows.read(entry);
    log.directory = directory;
    log.name = name;
    log.path = std::filesystem::path{directory} / name;
    return log;
}

std::string LogFile::path_at(Time time) const {
    const std::tm parts = local_time(time);
    std::array<char, PATH_MAX> expanded{};
    const std::size_t size = std::strftime(expanded.data(), expanded.size(), name.c_str(), &parts);
    if (size == 0) return path;
    return std::filesystem::path{directory} / std::string_view{expanded.data(), size};
}

void check_directory(const std::string& path) {
    if (!takes_files(path, true)) throw Error{"cannot write in {}: {}", path, last_error()};
}

}  // namespace hornbill
