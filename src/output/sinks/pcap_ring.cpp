#include "output/sinks/pcap_ring.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t lz4_frame_size = std::size_t{4} << 20U;
constexpr std::size_t record_header_size = 16;

void append_words(ByteBuffer& out, std::initializer_list<std::uint64_t> words) {
    for (const std::uint64_t word : words)
        for (const unsigned shift : {0U, 8U, 16U, 24U})
            out.append(static_cast<char>(word >> shift));
}

std::uint64_t microseconds_of(Time time) {
    return static_cast<std::uint64_t>((time - std::chrono::floor<Seconds>(time)).count());
}

void append_file_header(ByteBuffer& out, LinkType link) {
    constexpr std::uint32_t magic = 0xa1b2c3d4, version = 4U << 16U | 2U, snap_length = 262'144;
    append_words(out, {magic, version, 0, 0, snap_length, static_cast<std::uint64_t>(link)});
}

// Readers join the frames of a file.
std::string as_lz4_frame(Bytes content) {
    std::string frame(content.size() + (content.size() / 128) + 1024, '\0');
    std::size_t size = 0;
    const std::unique_ptr<archive, decltype(&archive_write_free)> writer{archive_write_new(),
                                                                         archive_write_free};
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry{archive_entry_new(),
                                                                              archive_entry_free};
    if (!writer || !entry) throw std::bad_alloc{};
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_write_add_filter_lz4(writer.get());
    archive_write_set_format_raw(writer.get());
    archive_write_set_bytes_per_block(writer.get(), 0);
    if (archive_write_open_memory(writer.get(), frame.data(), frame.size(), &size) != ARCHIVE_OK ||
        archive_write_header(writer.get(), entry.get()) != ARCHIVE_OK ||
        archive_write_data(writer.get(), content.data(), content.size()) < 0 ||
        archive_write_close(writer.get()) != ARCHIVE_OK)
        throw Error{"cannot compress pcap-log: {}",
                    std::generic_category().message(archive_errno(writer.get()))};
    frame.resize(size);
    return frame;
}

}  // namespace

PcapRing::PcapRing(const PacketLogOptions& options) : options_{options} {
    if (options.most_files == 0) return;
    // The files of earlier runs count too.
    std::error_code absent;
    for (const auto& entry :
         fs::directory_iterator{fs::path{options.prefix}.parent_path(), absent}) {
        std::string_view time = entry.path().native();
        if (!consume(time, options.prefix) || !time.ends_with(options.suffix)) continue;
        time.remove_suffix(options.suffix.size());
        if (!time.empty() && time.find_first_not_of("0123456789.-") == std::string_view::npos)
            paths_.push_back(entry.path());
    }
    std::ranges::sort(paths_);
}

void PcapRing::add(Time time, LinkType link, Bytes packet) {
    const std::size_t size = record_header_size + packet.size();
    if (!file_ || link != link_ || size_ + unwritten_.size() + size > options_.size_limit)
        open(time, link);
    if (size_ == 0 && unwritten_.empty()) append_file_header(unwritten_, link);
    append_words(unwritten_, {static_cast<std::uint64_t>(epoch_seconds(time)),
                              microseconds_of(time), packet.size(), packet.size()});
    unwritten_.append(packet);
    packet_ends_.push_back(unwritten_.size());
}

std::string PcapRing::path_for(Time time) const {
    std::string stamp = std::to_string(epoch_seconds(time));
    if (options_.names_have_microseconds) stamp += fmt::format(".{}", microseconds_of(time));
    std::string path = options_.prefix + stamp + options_.suffix;
    for (std::size_t repeat = 1; fs::exists(path); ++repeat)
        path = fmt::format("{}{}-{}{}", options_.prefix, stamp, repeat, options_.suffix);
    return path;
}

void PcapRing::open(Time time, LinkType link) {
    close();
    for (std::error_code gone; options_.most_files > 0 && paths_.size() >= options_.most_files;
         paths_.pop_front())
        fs::remove(paths_.front(), gone);
    file_.emplace(path_for(time), OpenFile::Mode::overwrite);
    paths_.push_back(file_->path());
    size_ = 0;
    link_ = link;
}

void PcapRing::flush() {
    if (!options_.lz4 || unwritten_.size() >= lz4_frame_size) write_out();
}

// What does not fit is lost, and later packets go to the same file.
void PcapRing::write_out() {
    if (unwritten_.empty()) return;
    const std::string frame = options_.lz4 ? as_lz4_frame(unwritten_.view()) : "";
    const Bytes bytes = options_.lz4 ? Bytes{frame} : unwritten_.view();
    std::size_t written = 0;
    try {
        while (written < bytes.size()) written += file_->write_some(after(bytes, written));
    } catch (const Error&) {
        const auto torn = std::ranges::upper_bound(packet_ends_, options_.lz4 ? 0 : written);
        const std::size_t whole = torn == packet_ends_.begin() ? 0 : *std::prev(torn);
        note_written(whole);
        file_->take_back(written - whole);
        throw;
    }
    note_written(unwritten_.size());
}

void PcapRing::note_written(std::size_t size) {
    size_ += size;
    unwritten_.clear();
    packet_ends_.clear();
}

// A file without even a header is no capture, and does not stay.
void PcapRing::close() {
    if (!file_) return;
    const auto forget = [this] {
        file_.reset();
        if (std::error_code gone; size_ == 0 && fs::remove(paths_.back(), gone)) paths_.pop_back();
    };
    try {
        write_out();
        file_->close();
    } catch (const Error&) {
        forget();
        throw;
    }
    forget();
}

}  // namespace hornbill
