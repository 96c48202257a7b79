#include "output/pcap_ring.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <filesystem>
#include <initializer_list>

#include "base/error.h"
#include "base/text.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t file_header_size = 24;
constexpr std::size_t record_header_size = 16;

void append_words(ByteBuffer& out, std::initializer_list<std::uint64_t> words) {
    for (const std::uint64_t word : words)
        for (const unsigned shift : {0U, 8U, 16U, 24U})
            out.append(static_cast<char>(word >> shift));
}

std::uint64_t microseconds_of(Time time) {
    return static_cast<std::uint64_t>((time - std::chrono::floor<Seconds>(time)).count());
}

}  // namespace

PcapRing::PcapRing(const PacketLogOptions& options)
    : options_{options}, file_{nullptr, archive_write_free} {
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
    if (!file_ || link != link_ || size_ + size > options_.size_limit) open(time, link);
    append_words(unwritten_, {static_cast<std::uint64_t>(epoch_seconds(time)),
                              microseconds_of(time), packet.size(), packet.size()});
    unwritten_.append(packet);
    size_ += size;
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
    paths_.push_back(path_for(time));
    for (std::error_code gone; options_.most_files > 0 && paths_.size() > options_.most_files;
         paths_.pop_front())
        fs::remove(paths_.front(), gone);

    file_.reset(archive_write_new());
    if (options_.lz4) archive_write_add_filter_lz4(file_.get());
    archive_write_set_format_raw(file_.get());
    archive_write_set_bytes_per_block(file_.get(), 0);
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry{archive_entry_new(),
                                                                         archive_entry_free};
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    check(archive_write_open_filename(file_.get(), paths_.back().c_str()) == ARCHIVE_OK &&
          archive_write_header(file_.get(), entry.get()) == ARCHIVE_OK);

    constexpr std::uint32_t magic = 0xa1b2c3d4, version = 4U << 16U | 2U, snap_length = 262'144;
    append_words(unwritten_, {magic, version, 0, 0, snap_length, static_cast<std::uint64_t>(link)});
    size_ = file_header_size;
    link_ = link;
}

void PcapRing::flush() {
    if (unwritten_.empty()) return;
    const auto written =
        archive_write_data(file_.get(), unwritten_.view().data(), unwritten_.size());
    unwritten_.clear();
    check(written > 0);
}

void PcapRing::close() {
    if (!file_) return;
    flush();
    check(archive_write_close(file_.get()) == ARCHIVE_OK);
    file_.reset();
}

// After a failure the next packet begins a new file.
void PcapRing::check(bool succeeded) {
    if (succeeded) return;
    const auto failed = std::move(file_);
    throw Error{"cannot write {}: {}", paths_.back(),
                std::generic_category().message(archive_errno(failed.get()))};
}

}  // namespace hornbill
