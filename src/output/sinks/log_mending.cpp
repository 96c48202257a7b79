#include "output/sinks/log_mending.h"

#include <fcntl.h>
#include <jansson.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <string>
#include <utility>

#include "base/descriptor.h"

namespace hornbill {
namespace {

// What follows the last line end. It is empty if the log cannot be read, or if no line is so long.
std::string unended_line_of(const OpenFile& log) {
    constexpr std::uint64_t longest_line = std::uint64_t{64} << 20U;
    const std::uint64_t size = log.size().value_or(0);
    if (size == 0) return {};
    const Descriptor file{::open(log.path().c_str(), O_RDONLY | O_CLOEXEC)};
    for (std::uint64_t reach = 4096; reach <= longest_line; reach *= 4) {
        std::string tail(std::min(reach, size), '\0');
        if (!std::cmp_equal(::pread(file.get(), tail.data(), tail.size(),
                                    static_cast<off_t>(size - tail.size())),
                            tail.size()))
            break;
        const std::size_t start = tail.rfind('\n') + 1;
        if (start > 0 || tail.size() == size) return tail.substr(start);
    }
    return {};
}

bool is_whole_record(Bytes line) {
    return std::unique_ptr<json_t, decltype(&json_delete)>{
               json_loadb(line.data(), line.size(), JSON_ALLOW_NUL, nullptr), json_delete} !=
           nullptr;
}

}  // namespace

// Each writer holds a shared lock, since another's line may be half written and not torn.
bool mend_torn_line(OpenFile& log) {
    const bool has_other_writer =
        ::flock(log.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    const std::string line = has_other_writer ? "" : unended_line_of(log);
    const bool is_removed =
        !line.empty() && !is_whole_record(line) &&
        ::ftruncate(log.descriptor(), static_cast<off_t>(log.size().value_or(0) - line.size())) ==
            0;
    // It lacks only its end, or the file may only be added to.
    if (!line.empty() && !is_removed) log.write("\n");
    ::flock(log.descriptor(), LOCK_SH | LOCK_NB);
    return is_removed;
}

}  // namespace hornbill
