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
std::vector<Listed> files_in(const std::string& directory, bool recursive, Log& log) try {
    std::vector<Listed> files;
    for (fs::recursive_directory_iterator entry{directory}; entry != fs::end(entry); ++entry) {
        const fs::file_type type = entry->symlink_status().type();
        if (type == fs::file_type::regular) {
            std::error_code has_vanished;
            const fs::file_time_type time = entry->last_write_time(has_vanished);
            if (!has_vanished) files.emplace_back(time, entry->path().string());
        } else if (type != fs::file_type::directory) {
            log.warning("skipping {}, which is not a regular file", entry->path().string());
        } else if (!recursive) {
            entry.disable_recursion_pending();
            log.notice("skipping the directory {}; --pcap-file-recursive would read it",
                       entry->path().string());
        }
    }
    std::ranges::sort(files);
    return files;
} catch (const fs::filesystem_error& error) {
    throw Error{"cannot list {}: {}", error.path1().empty() ? directory : error.path1().string(),
                error.code().message()};
}

bool names_directory(const std::string& path) {
    std::error_code left_to_open;
    return path != "-" && fs::is_directory(path, left_to_open);
}

std::optional<std::uint64_t> size_on_disk(const std::string& path) {
    std::error_code is_no_file;
    const std::uint64_t size = fs::file_size(path, is_no_file);
    return path == "-" || is_no_file ? std::nullopt : std::optional{size};
}

class FileSource final : public Source {
public:
    FileSource(const FileSourceOptions& options, Log& log) : options_{options}, log_{log} {
        if (!options.filter.empty()) filter_.emplace(options.filter);
        const bool is_directory = names_directory(options.path);
        options_.continuous = options.continuous && is_directory;
        if (options_.continuous) {
            if (!options.further_paths.empty()) throw Error{"only one directory can be watched"};
            list_new_files(log_);
            return;
        }
        if (is_directory) {
            enqueue(options.path);
        } else {
            file_.emplace(options.path, log_);
        }
        for (const std::string& path : options.further_paths) enqueue(path);
        progress_.all_bytes = file_ ? size_on_disk(options.path) : 0;
        for (const std::string& path : waiting_) {
            const auto size = size_on_disk(path);
            auto& all = progress_.all_bytes;
            all = all && size ? std::optional{*all + *size} : std::nullopt;
        }
        if (!file_) open_next_file();
        if (!file_) throw Error{"there is no capture in the directory {}", options.path};
    }

    bool fill(Block& block) override {
        block.packets.clear();
        while (file_ && !fill_from_file(block)) {
            if (options_.delete_when_done) delete_file();
            open_next_file();
        }
        if (!file_) return options_.continuous && watch_directory();
        for (const CapturedPacket& packet : block.packets)
            if (packet.link != latest_link_) check_link(packet.link, file_->name());
        if (filter_) apply_filter(*filter_, block, file_->name());
        progress_.packets += block.packets.size();
        progress_.bytes = earlier_bytes_ + file_->position();
        if (options_.on_progress) options_.on_progress(progress_);
        return true;
    }

private:
    // Whatever becomes of one file, a watch goes on.
    bool fill_from_file(Block& block) try {
        return file_->fill(block);
    } catch (const Error& error) {
        if (!options_.continuous) throw;
        log_.warning("{}", error.what());
        return false;
    }

    // What the user has named must be there, and is checked before anything is inspected.
    void enqueue(const std::string& path) {
        if (names_directory(path)) {
            const std::vector<Listed> files = files_in(path, options_.recursive, log_);
            if (files.empty()) throw Error{"there is no capture in the directory {}", path};
            for (const Listed& file : files) waiting_.push_back(file.second);
            return;
        }
        std::error_code left_to_open;
        const bool opens_only_once = path == "-" || fs::is_other(path, left_to_open);
        if (!opens_only_once) const CaptureFile trial{path, log_};
        waiting_.push_back(path);
    }

    void list_new_files(Log& log) {
        const fs::file_time_type ripe = fs::file_time_type::clock::now() - options_.delay;
        std::set<Listed> taken;
        for (Listed& file : files_in(options_.path, options_.recursive, log)) {
            if (file.first > ripe) break;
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
        if (file_) earlier_bytes_ += file_->position();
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
    ReadProgress progress_;
    std::uint64_t earlier_bytes_ = 0;  // of the files that have been read
    LinkType latest_link_ = LinkType::ethernet;
    std::set<LinkType> unknown_links_;  // those of this file that have been reported
};

}  // namespace

std::unique_ptr<Source> open_file_source(const FileSourceOptions& options, Log& log) {
    return std::make_unique<FileSource>(options, log);
}

}  // namespace hornbill
