#include "commands/report/log_file.h"

#include <algorithm>
#include <filesystem>
#include <limits>

#include "base/byte_buffer.h"
#include "base/error.h"
#include "base/text.h"
#include "capture/file/input.h"
#include "commands/hunt/folder.h"
#include "commands/report/limits.h"

namespace hornbill::report {
namespace {

// Cuts blocks into lines, and copies only the lines that straddle two.
class LineCutter {
public:
    explicit LineCutter(const std::function<void(Bytes)>& visit) : visit_{visit} {}

    void feed(Bytes block) {
        for (Halves line = cut(block, '\n'); line.found; line = cut(block, '\n')) {
            end_line(line.before);
            block = line.after;
        }
        hold(block);
    }

    void end_line(Bytes tail) {
        if (!held_.empty()) hold(tail);
        Bytes line = trim(held_.empty() ? tail : held_.view());
        consume(line, "\xef\xbb\xbf");  // the byte order mark that an editor adds
        if (is_too_long_) {
            ++long_lines_;
        } else if (!line.empty()) {
            visit_(line);
        }
        held_.clear();
        is_too_long_ = false;
    }

    std::uint64_t long_lines() const { return long_lines_; }

private:
    void hold(Bytes part) {
        is_too_long_ = is_too_long_ || held_.size() + part.size() > limits::line_bytes;
        if (!is_too_long_) held_.append(part);
    }

    const std::function<void(Bytes)>& visit_;
    ByteBuffer held_;
    bool is_too_long_ = false;
    std::uint64_t long_lines_ = 0;
};

// eve.json, eve.3.json, eve-2024-01-31.json, eve.json.2.gz
bool is_named_like_eve(std::string_view name) {
    return consume(name, "eve") && name.find(".json") != std::string_view::npos &&
           !is_letter(name.front());
}

}  // namespace

void LogFile::read(const std::function<void(Bytes line)>& visit) {
    const std::unique_ptr<Input> input = open_input(path_);
    const std::uint64_t end = size_.value_or(std::numeric_limits<std::uint64_t>::max());
    std::vector<char> block(std::size_t{256} << 10U);
    LineCutter lines{visit};
    std::uint64_t size = 0;
    while (size < end) {
        const std::size_t count = std::min<std::uint64_t>(input->read(block), end - size);
        if (count == 0) break;
        lines.feed({block.data(), count});
        size += count;
    }
    lines.end_line({});

    if (size_) {
        has_shrunk_ = has_shrunk_ || size < end;
        return;
    }
    size_ = size;
    long_lines_ = lines.long_lines();
    damage_ = input->damage();
}

std::vector<LogFile> find_logs(const std::string& path) {
    namespace fs = std::filesystem;
    std::error_code failure;
    const fs::file_status status = fs::status(path, failure);
    if (path == "-" || fs::is_other(status))
        throw Error{"a report reads its log more than once, so {} must be a file and not a pipe",
                    path};
    if (failure) throw Error{"cannot read {}: {}", path, failure.message()};
    if (!fs::is_directory(status)) return {LogFile{path}};

    if (const hunt::Folder folder{path}; folder.has_hunt() && !folder.is_finished())
        throw Error{"the hunt in {} is not finished; give its command again", path};
    const fs::directory_iterator entries{path, failure};
    if (failure) throw Error{"cannot read {}: {}", path, failure.message()};
    std::vector<LogFile> logs;
    for (const fs::directory_entry& entry : entries)
        if (is_named_like_eve(entry.path().filename().string()) && entry.is_regular_file(failure))
            logs.emplace_back(entry.path().string());
    if (logs.empty())
        throw Error{"there is no eve.json in {}; if the log has another name, give that", path};
    std::ranges::sort(logs, {}, &LogFile::path);
    return logs;
}

}  // namespace hornbill::report
