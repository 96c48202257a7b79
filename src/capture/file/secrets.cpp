#include "capture/file/secrets.h"

#include <algorithm>

#include "base/error.h"
#include "capture/file/capture_file.h"
#include "capture/file/directory.h"

namespace hornbill {
namespace {

bool shows_secrets_within(const std::string& path, std::size_t files) try {
    if (!can_read_again(path)) return false;
    Messages unheard;
    CaptureFile file{path, unheard};
    if (!file.can_hold_secrets()) return false;
    const std::size_t in_all = std::size_t{file.is_compressed() ? 1U : 8U} << 20U;
    const std::size_t reach = std::max<std::size_t>(in_all / files, 4096);
    file.set_pace({.bytes = std::min(reach, Pace{}.bytes)});
    Block block;
    for (std::size_t seen = 0; seen < reach && file.fill(block);) {
        if (!block.secrets.empty()) return true;
        for (const CapturedPacket& packet : block.packets) seen += 32 + packet.bytes.size();
    }
    return file.ends_with_secrets();
} catch (const Error&) {
    return false;
}

}  // namespace

bool can_read_again(const std::string& path) {
    return !is_stream(path) && FileVersion::of(path).has_value();
}

bool show_secrets(std::span<const std::string> paths) {
    return std::ranges::any_of(
        paths, [&](const std::string& path) { return shows_secrets_within(path, paths.size()); });
}

std::string secrets_in(const std::string& path) {
    std::string log;
    try {
        if (!can_read_again(path)) return log;
        Messages unheard;
        CaptureFile file{path, unheard};
        for (Block block; file.can_hold_secrets() && file.fill(block);) log += block.secrets;
    } catch (const Error&) {
        return log;
    }
    return log;
}

}  // namespace hornbill
