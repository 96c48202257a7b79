#include "capture/file/file_source.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <filesystem>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "base/error.h"
#include "capture/file/capture_file.h"
#include "capture/file/directory.h"
#include "capture/file/read_ahead.h"
#include "capture/file/secrets.h"
#include "capture/filter.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;

bool names_directory(const std::string& path) {
    std::error_code left_to_open;
    return path != "-" && fs::is_directory(path, left_to_open);
}

std::optional<std::uint64_t> size_on_disk(const std::string& path) {
    std::error_code is_no_file;
    const std::uint64_t size = fs::file_size(path, is_no_file);
    return path == "-" || is_no_file ? std::nullopt : std::optional{size};
}

bool is_decoded(LinkType link) { return first_header(link) != Header::none; }

class FileSource final : public Source {
public:
    FileSource(const FileSourceOptions& options, Messages& messages)
        : options_{options}, messages_{messages} {
        if (!options.filter.empty()) filter_.emplace(options.filter);
        const bool is_directory = names_directory(options.path);
        renumbers_ = is_directory || !options.further_paths.empty() || filter_.has_value();
        if (options.continuous && is_directory) {
            if (!options.further_paths.empty()) throw Error{"only one directory can be watched"};
            watched_.emplace(options.path, options.recursive, messages_);
            list_new_files();
            return;
        }
        if (is_directory) {
            enqueue(options.path);
        } else {
            open(options.path);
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
        block.places.clear();
        block.is_renumbered = renumbers_;
        block.secrets.clear();
        block.has_all_secrets = false;
        if (shares_out(block)) return true;
        delete_spent_files(packets_logged_);
        while (file_ && !fill_from_file(block)) {
            if (options_.delete_when_done) note_spent_file();
            if (options_.on_file_read && version_) options_.on_file_read(version_->modified);
            open_next_file();
        }
        if (!file_) return watched_ && watch_directory();
        if (options_.seeks_secrets && seeking_ != Seeking::over) seek_secrets(block);
        if (!std::exchange(has_looked_ahead_, true)) ahead_.prepare(waiting_);
        for (const CapturedPacket& packet : block.packets)
            if (packet.link != latest_link_) check_link(packet.link, file_->name());
        if (filter_) apply_filter(*filter_, block, file_->name());
        note_progress(block, file_->position());
        return true;
    }

    void set_pace(const Pace& pace) override {
        pace_ = pace;
        if (file_) file_->set_pace(pace);
        ahead_.set_threads(pace.idle_threads);
    }

    // A link type that is new must be checked, and have the filter compiled for it, in turn.
    void load(Block& block) override {
        stretches_->load(block);
        for (const CapturedPacket& packet : block.packets)
            if (packet.link != latest_link_ && !links_.contains(packet.link))
                block.stretch->records.reset();
        if (filter_ && block.stretch->records) apply_filter(*filter_, block, file_->name());
    }

    void confirm(Block& block) override {
        block.first_frame = file_->frames() + stretches_->outcome().packets + 1;
        if (stretches_->confirm(block)) note_progress(block, stretches_->outcome().offset);
        stretches_->release();
    }

    bool read_ahead() override { return ahead_.work(); }

    void note_logged(std::uint64_t packets) override { packets_logged_ = packets; }
    void note_success() override { delete_spent_files(UINT64_MAX); }

private:
    // It has been read whole, and is deleted once its packets have been inspected and logged.
    struct SpentFile {
        std::string path;
        FileVersion version;
        std::uint64_t last_packet;
    };

    enum class Seeking : std::uint8_t { not_begun, saw_none, over };

    // Secrets may follow their packets, or be in another file. But only input that shows some is
    // worth reading twice. In a watch each file stands alone.
    void seek_secrets(Block& block) {
        const bool is_late = std::exchange(seeking_, Seeking::saw_none) == Seeking::saw_none;
        if (is_late && block.secrets.empty()) return;
        std::vector<std::string> paths{file_->path()};
        if (!watched_) paths.insert(paths.end(), waiting_.begin(), waiting_.end());
        if (block.secrets.empty() && !show_secrets(paths)) return;

        seeking_ = Seeking::over;
        const bool is_file = can_read_again(file_->path());
        if (is_late && progress_.packets > 0)
            messages_.warning(
                "the first secrets of {} come after packet {}, too late for the connections before "
                "it; --tls-keys {} reads them first",
                file_->name(), progress_.packets, is_file ? file_->path() : "FILE");
        if (is_file) {
            block.secrets.clear();
            file_->skip_secrets();
        }
        for (const std::string& path : paths) block.secrets += secrets_in(path);
        block.has_all_secrets = !watched_ && std::ranges::all_of(paths, can_read_again);
    }

    // Gives the block a stretch, or leaves it empty while the last ones are still being read.
    // Returns false if the file is to be read from one end.
    bool shares_out(Block& block) {
        if (!stretches_) {
            if (pace_.readers == 1 || !file_ || ++blocks_alone_ <= patience_) return false;
            const std::optional<Stretches::Start> rest = file_->rest();
            if (!rest) return false;
            stretches_.emplace(*rest, pace_);
        }
        block.file_name = file_->path();
        if (stretches_->claim(block) || !stretches_->is_settled()) return true;
        // A file that defeats the guesses costs little more than if none had been tried.
        const bool was_vain = stretches_->outcome().packets < pace_.packets * pace_.readers;
        patience_ = stretches_->has_failed() && was_vain ? (2 * patience_) + 1 : 0;
        blocks_alone_ = 0;
        file_->skip(stretches_->outcome());
        stretches_.reset();
        return false;
    }

    void note_progress(const Block& block, std::uint64_t position) {
        progress_.packets += block.packets.size();
        progress_.bytes = earlier_bytes_ + position;
        if (options_.on_progress) options_.on_progress(progress_);
    }

    // Whatever becomes of one file, a watch goes on.
    bool fill_from_file(Block& block) try {
        return file_->fill(block);
    } catch (const Error& error) {
        if (!watched_) throw;
        messages_.warning("{}", error.what());
        return false;
    }

    // What the user has named must be there, and is checked before anything is inspected.
    void enqueue(const std::string& path) {
        if (names_directory(path)) {
            const std::vector<std::string> files =
                CaptureDirectory{path, options_.recursive, messages_}.take_new_files(Seconds{0});
            if (files.empty()) throw Error{"there is no capture in the directory {}", path};
            waiting_.insert(waiting_.end(), files.begin(), files.end());
            return;
        }
        std::error_code left_to_open;
        const bool opens_only_once = path == "-" || fs::is_other(path, left_to_open);
        if (!opens_only_once) const CaptureFile trial{path, messages_};
        waiting_.push_back(path);
    }

    void list_new_files() {
        next_listing_ = std::chrono::steady_clock::now() + options_.poll_interval;
        for (std::string& path : watched_->take_new_files(options_.delay))
            waiting_.push_back(std::move(path));
        open_next_file();
    }

    // Waits a moment. Returns false if the directory has gone.
    bool watch_directory() {
        std::this_thread::sleep_for(std::chrono::milliseconds{250});
        if (std::chrono::steady_clock::now() < next_listing_) return true;
        if (std::error_code ignored; !fs::is_directory(options_.path, ignored)) return false;
        try {
            list_new_files();
        } catch (const Error& error) {
            if (std::exchange(listing_failure_, error.what()) != error.what())
                messages_.warning("{}; the watch goes on", error.what());
        }
        return true;
    }

    void note_spent_file() {
        if (version_ && file_->was_read_whole() && std::ranges::all_of(links_, is_decoded))
            spent_.push_back({file_->path(), *version_, progress_.packets});
    }

    void delete_spent_files(std::uint64_t packets_logged) {
        for (; !spent_.empty() && spent_.front().last_packet <= packets_logged;
             spent_.pop_front()) {
            const std::string& path = spent_.front().path;
            const std::optional<FileVersion> version = FileVersion::of(path);
            if (!version) continue;
            if (version != spent_.front().version) {
                messages_.warning("{} has changed since it was opened, and is not deleted", path);
            } else if (std::error_code error; !fs::remove(path, error) && error) {
                messages_.warning("cannot delete {}: {}", path, error.message());
            } else if (watched_) {
                watched_->forget(path);
            }
        }
    }

    void open(const std::string& path) {
        if (const std::optional<ReadAhead::Opened> opened = ahead_.take(path)) {
            version_ = opened->version;
            file_.emplace(path, messages_, opened->input);
        } else {
            version_ = is_stream(path) ? std::nullopt : FileVersion::of(path);
            file_.emplace(path, messages_);
        }
        file_->set_pace(pace_);
        if (watched_) seeking_ = Seeking::not_begun;
        if (seeking_ == Seeking::over && can_read_again(path)) file_->skip_secrets();
        patience_ = 0;
        has_looked_ahead_ = false;
    }

    // A stray file in a directory does not keep the others from being read.
    void open_next_file() {
        if (file_) earlier_bytes_ += file_->position();
        file_.reset();
        latest_link_.reset();
        links_.clear();
        for (; !file_ && !waiting_.empty(); waiting_.pop_front()) {
            try {
                open(waiting_.front());
            } catch (const Error& error) {
                messages_.warning("{}; skipping it", error.what());
            }
        }
    }

    void check_link(LinkType link, const std::string& file_name) {
        latest_link_ = link;
        if (links_.insert(link).second && !is_decoded(link))
            messages_.warning(
                "{} has packets of link type {}, which cannot be decoded and are not inspected",
                file_name, static_cast<unsigned>(link));
    }

    static void apply_filter(PacketFilter& filter, Block& block, const std::string& file_name) try {
        std::vector<CapturedPacket>& packets = block.packets;
        for (std::uint32_t place = 0; place < packets.size(); ++place) {
            if (!is_decoded(packets[place].link) || !filter.accepts(packets[place])) continue;
            packets[block.places.size()] = packets[place];
            block.places.push_back(place);
        }
        packets.resize(block.places.size());
    } catch (const Error& error) {
        throw Error{"{}: {}", file_name, error.what()};
    }

    FileSourceOptions options_;
    Messages& messages_;
    std::optional<PacketFilter> filter_;
    bool renumbers_ = false;
    Pace pace_;
    ReadAhead ahead_;
    bool has_looked_ahead_ = false;  // from this file
    Seeking seeking_ = Seeking::not_begun;
    std::optional<CaptureFile> file_;
    std::optional<FileVersion> version_;  // of that file, when it was opened
    std::deque<std::string> waiting_;
    std::deque<SpentFile> spent_;
    std::atomic<std::uint64_t> packets_logged_{0};
    std::optional<CaptureDirectory> watched_;
    std::string listing_failure_;  // the latest that has been reported
    std::chrono::steady_clock::time_point next_listing_;
    ReadProgress progress_;
    std::uint64_t earlier_bytes_ = 0;  // of the files that have been read
    std::optional<LinkType> latest_link_;
    std::set<LinkType> links_;  // that this file has had

    std::optional<Stretches> stretches_;  // while there are any, only they touch the rest
    std::size_t blocks_alone_ = 0, patience_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_file_source(const FileSourceOptions& options, Messages& messages) {
    return std::make_unique<FileSource>(options, messages);
}

}  // namespace hornbill
