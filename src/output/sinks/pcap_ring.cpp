#include "output/sinks/pcap_ring.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <set>
#include <utility>

#include "base/error.h"

namespace hornbill {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t lz4_frame_size = std::size_t{4} << 20U;

void append_words(ByteBuffer& out, std::initializer_list<std::uint64_t> words) {
    for (const std::uint64_t word : words)
        for (const unsigned shift : {0U, 8U, 16U, 24U})
            out.append(static_cast<char>(word >> shift));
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

PcapRing::PcapRing(PacketLogOptions options, std::size_t workers) : options_{std::move(options)} {
    if (options_.most_files == 0) return;
    const std::size_t threads = options_.names_have_thread ? workers : 1;
    options_.most_files = std::min(options_.most_files, SIZE_MAX / threads) * threads;
    // The files of earlier runs count too, and so do those of Suricata's other threads.
    std::set<std::pair<std::string, std::string>> earlier;
    for (std::size_t thread = 1; thread <= threads; ++thread)
        for (const std::string& stamp : options_.stamps_on_disk(thread))
            earlier.emplace(stamp, options_.path_of(stamp, thread));
    for (const auto& [stamp, path] : earlier) paths_.push_back(path);
}

void PcapRing::add(Bytes stamp, Time time, LinkType link, Bytes packet) {
    if (!file_ || stamp != stamp_) open(stamp);
    if (size_ == 0 && unwritten_.empty()) append_file_header(unwritten_, link);
    append_words(unwritten_, {static_cast<std::uint64_t>(epoch_seconds(time)),
                              microseconds_of(time), packet.size(), packet.size()});
    unwritten_.append(packet);
    packet_ends_.push_back(unwritten_.size());
}

void PcapRing::open(Bytes stamp) {
    close();
    for (std::error_code gone; options_.most_files > 0 && paths_.size() >= options_.most_files;
         paths_.pop_front())
        fs::remove(paths_.front(), gone);
    // Another process may have taken the name since it was chosen.
    const auto exists = [&](const std::string& each) {
        std::error_code left_to_open;
        return fs::exists(options_.path_of(each), left_to_open);
    };
    file_.emplace(options_.path_of(free_stamp(stamp, exists)), OpenFile::Mode::overwrite);
    paths_.push_back(file_->path());
    size_ = 0;
    stamp_ = stamp;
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
