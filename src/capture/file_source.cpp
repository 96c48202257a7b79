#include "capture/file_source.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <optional>
#include <set>

#include "base/error.h"
#include "capture/capture_file.h"
#include "capture/filter.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;

// The oldest first, as in Suricata, and by name among equals. Symbolic links are left out, so that
// neither a loop nor a link to the latest capture has anything read twice.
std::deque<std::string> files_in(const FileSourceOptions& options, Log& log) try {
    std::vector<std::pair<fs::file_time_type, std::string>> files;
    for (fs::recursive_directory_iterator entry{options.path}; entry != fs::end(entry); ++entry) {
        const fs::file_type type = entry->symlink_status().type();
        if (type == fs::file_type::regular) {
            files.emplace_back(entry->last_write_time(), entry->path().string());
        } else if (type != fs::file_type::directory) {
            log.warning("skipping {}, which is not a regular file", entry->path().string());
        } else if (!options.recursive) {
            entry.disable_recursion_pending();
            log.notice("skipping the directory {}; --pcap-file-recursive would read it",
                       entry->path().string());
        }
    }
    std::ranges::sort(files);
    std::deque<std::string> paths;
    for (auto& [time, path] : files) paths.push_back(std::move(path));
    return paths;
} catch (const fs::filesystem_error& error) {
    throw Error{"cannot list {}: {}", error.path1().empty() ? options.path : error.path1().string(),
                error.code().message()};
}

class FileSource final : public Source {
public:
    FileSource(const FileSourceOptions& options, Log& log) : log_{log} {
        if (!options.filter.empty()) filter_.emplace(options.filter);
        std::error_code left_to_open;
        if (options.path == "-" || !fs::is_directory(options.path, left_to_open)) {
            file_.emplace(options.path, log_);
            return;
        }
        waiting_ = files_in(options, log_);
        open_next_file();
        if (!file_) throw Error{"there is no capture in the directory {}", options.path};
    }

    bool fill(Block& block) override {
        block.packets.clear();
        while (file_ && !file_->fill(block)) open_next_file();
        if (!file_) return false;
        for (const CapturedPacket& packet : block.packets)
            if (packet.link != latest_link_) check_link(packet.link, file_->name());
        if (filter_) apply_filter(*filter_, block, file_->name());
        return true;
    }

private:
    // A stray file in a directory does not keep the others from being read.
    void open_next_file() {
        file_.reset();
        latest_link_ = LinkType::ethernet;
        unknown_links_.clear();
        for (; !file_ && !waiting_.empty(); waiting_.pop_front()) {
            try {
                file_.emplace(waiting_.front(), log_);
            } catch (const Error& error) {
                log_.warning("{}; skipping it", error.what());
            }
        }
    }

    void check_link(LinkType link, const std::string& file_name) {
        latest_link_ = link;
        if (first_header(link) == Header::none && unknown_links_.insert(link).second)
            log_.warning(
                "{} has packets of link type {}, which cannot be decoded and are not inspected",
                file_name, static_cast<unsigned>(link));
    }

    static void apply_filter(PacketFilter& filter, Block& block, const std::string& file_name) try {
        std::erase_if(block.packets, [&](const CapturedPacket& packet) {
            return first_header(packet.link) == Header::none || !filter.accepts(packet);
        });
    } catch (const Error& error) {
        throw Error{"{}: {}", file_name, error.what()};
    }

    Log& log_;
    std::optional<PacketFilter> filter_;
    std::optional<CaptureFile> file_;
    std::deque<std::string> waiting_;
    LinkType latest_link_ = LinkType::ethernet;
    std::set<LinkType> unknown_links_;  // those of this file that have been reported
};

}  // namespace

std::unique_ptr<Source> open_file_source(const FileSourceOptions& options, Log& log) {
    return std::make_unique<FileSource>(options, log);
}

}  // namespace hornbill
