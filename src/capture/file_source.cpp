#include "capture/file_source.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <optional>
#include <set>
#include <thread>

#include "base/error.h"
#include "capture/capture_file.h"
#include "capture/filter.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;

using Listed = std::pair<fs::file_time_type, std::string>;

// The oldest first, as in Suricata, and by name among equals. Symbolic links are left out, so that
// neither a loop nor a link to the latest capture has anything read twice.
std::vector<Listed> files_in(const FileSourceOptions& options, Log& log) try {
    std::vector<Listed> files;
    for (fs::recursive_directory_iterator entry{options.path}; entry != fs::end(entry); ++entry) {
        const fs::file_type type = entry->symlink_status().type();
        if (type == fs::file_type::regular) {
            std::error_code has_vanished;
            const fs::file_time_type time = entry->last_write_time(has_vanished);
            if (!has_vanished) files.emplace_back(time, entry->path().string());
        } else if (type != fs::file_type::directory) {
            log.warning("skipping {}, which is not a regular file", entry->path().string());
        } else if (!options.recursive) {
            entry.disable_recursion_pending();
            log.notice("skipping the directory {}; --pcap-file-recursive would read it",
                       entry->path().string());
        }
    }
    std::ranges::sort(files);
    return files;
} catch (const fs::filesystem_error& error) {
    throw Error{"cannot list {}: {}", error.path1().empty() ? options.path : error.path1().string(),
                error.code().message()};
}

class FileSource final : public Source {
public:
    FileSource(const FileSourceOptions& options, Log& log) : options_{options}, log_{log} {
        if (!options.filter.empty()) filter_.emplace(options.filter);
        std::error_code left_to_open;
        if (options.path == "-" || !fs::is_directory(options.path, left_to_open)) {
            options_.continuous = false;
            file_.emplace(options.path, log_);
            return;
        }
        list_new_files(log_);
        if (!file_ && !options.continuous)
            throw Error{"there is no capture in the directory {}", options.path};
    }

    bool fill(Block& block) override {
        block.packets.clear();
        while (file_ && !file_->fill(block)) {
            if (options_.delete_when_done) delete_file();
            open_next_file();
        }
        if (!file_) return options_.continuous && watch_directory();
        for (const CapturedPacket& packet : block.packets)
            if (packet.link != latest_link_) check_link(packet.link, file_->name());
        if (filter_) apply_filter(*filter_, block, file_->name());
        return true;
    }

private:
    void list_new_files(Log& log) {
        const fs::file_time_type ripe = fs::file_time_type::clock::now() - options_.delay;
        std::set<Listed> taken;
        for (Listed& file : files_in(options_, log)) {
            if (options_.continuous && file.first > ripe) break;
            if (!taken_.contains(file)) waiting_.push_back(file.second);
            taken.insert(std::move(file));
        }
        taken_ = std::move(taken);
        next_listing_ = std::chrono::steady_clock::now() + options_.poll_interval;
        open_next_file();
    }

    // Waits a moment. Returns false if the directory has gone.
    bool watch_directory() {
        std::this_thread::sleep_for(std::chrono::milliseconds{250});
        if (std::chrono::steady_clock::now() < next_listing_) return true;
        if (std::error_code ignored; !fs::is_directory(options_.path, ignored)) return false;
        Log said_already;
        list_new_files(said_already);
        return true;
    }

    void delete_file() {
        if (!file_->was_read_whole() || file_->path() == "-") return;
        if (std::error_code error; !fs::remove(file_->path(), error) && error)
            log_.warning("cannot delete {}: {}", file_->path(), error.message());
    }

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

    FileSourceOptions options_;
    Log& log_;
    std::optional<PacketFilter> filter_;
    std::optional<CaptureFile> file_;
    std::deque<std::string> waiting_;
    std::set<Listed> taken_;  // those of the latest listing that have been read, or wait
    std::chrono::steady_clock::time_point next_listing_;
    LinkType latest_link_ = LinkType::ethernet;
    std::set<LinkType> unknown_links_;  // those of this file that have been reported
};

}  // namespace

std::unique_ptr<Source> open_file_source(const FileSourceOptions& options, Log& log) {
    return std::make_unique<FileSource>(options, log);
}

}  // namespace hornbill
