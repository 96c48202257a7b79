#include "output/packet_log_options.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/text.h"

namespace hornbill {

std::string PacketLogOptions::stamp_of(Time time) const {
    if (!names_have_microseconds) return std::to_string(epoch_seconds(time));
    return fmt::format("{}.{}", epoch_seconds(time), microseconds_of(time));
}

std::string PacketLogOptions::path_of(Bytes stamp, std::size_t thread) const {
    std::string filled = name;
    filled.replace(filled.find("%t"), 2, stamp);
    for (const std::string_view mark : {"%n", "%i"})
        for (std::size_t at = 0;
             names_have_thread && (at = filled.find(mark)) != std::string::npos;)
            filled.replace(at, mark.size(), std::to_string(thread));
    return std::filesystem::path{directory} / filled;
}

std::vector<std::string> PacketLogOptions::stamps_on_disk(std::size_t thread) const {
    const std::string pattern = path_of(std::string(1, '\0'), thread);
    const Halves around = cut(pattern, '\0');
    std::vector<std::string> stamps;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator{
             std::filesystem::path{around.before}.parent_path(), absent}) {
        std::string_view stamp = entry.path().native();
        if (!consume(stamp, around.before) || !stamp.ends_with(around.after)) continue;
        stamp.remove_suffix(around.after.size());
        if (!stamp.empty() && stamp.find_first_not_of("0123456789.-") == std::string_view::npos)
            stamps.emplace_back(stamp);
    }
    return stamps;
}

std::string free_stamp(Bytes stamp, const std::function<bool(const std::string&)>& is_taken) {
    std::string choice{stamp};
    for (std::size_t repeat = 1; is_taken(choice); ++repeat)
        choice = fmt::format("{}-{}", stamp, repeat);
    return choice;
}

}  // namespace hornbill
