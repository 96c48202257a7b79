#include "capture/file/input.h"

#include <archive.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <exception>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "codec/inflate.h"

namespace hornbill {
namespace {

constexpr std::size_t compressed_read_size = std::size_t{128} << 10U;

struct Compression {
    Bytes magic;
    int (*enable)(archive*);
};

constexpr auto compressions = std::to_array<Compression>({
    {"\x28\xb5\x2f\xfd", archive_read_support_filter_zstd},
    {"\x50\x2a\x4d\x18", archive_read_support_filter_zstd},  // pzstd starts with a skippable frame
    {"\xfd\x37\x7a\x58", archive_read_support_filter_xz},
    {"BZh", archive_read_support_filter_bzip2},
    {"\x04\x22\x4d\x18", archive_read_support_filter_lz4},
    {"\x02\x21\x4c\x18", archive_read_support_filter_lz4},  // the legacy frame
});

class PlainInput final : public Input {
public:
    explicit PlainInput(const std::string& path) {
        if (path != "-") first_size_ = file_.emplace(path, OpenFile::Mode::read).size().value_or(0);
        std::array<char, 4> start{};
        while (const std::size_t count =
                   read_from_system(std::span{start}.subspan(unread_.size()))) {
            unread_.append(start.data(), count);
            if (unread_.size() == start.size()) break;
        }
    }

    // Until the first read. A pipe cannot seek, so these bytes are kept for that.
    Bytes magic() const { return unread_; }

    std::size_t read(std::span<char> into) override {
        const std::size_t count =
            unread_.empty() ? read_from_system(into) : unread_.copy(into.data(), into.size());
        unread_.erase(0, count);
        position_ += count;
        return count;
    }

    std::uint64_t position() const override { return position_; }

    bool is_ready() override { return has_bytes_within(250); }
    bool is_flowing() override { return has_bytes_within(1); }

    const OpenFile* file() const override { return file_ ? &*file_ : nullptr; }
    void skip_to(std::uint64_t position) override {
        file_->seek(position);
        position_ = position;
    }

private:
    bool has_bytes_within(int milliseconds) {
        pollfd request{
            .fd = file_ ? file_->descriptor() : STDIN_FILENO, .events = POLLIN, .revents = 0};
        return !unread_.empty() || ::poll(&request, 1, milliseconds) != 0;
    }

    std::size_t read_from_system(std::span<char> into) {
        if (file_) {
            const std::size_t count = file_->read(into);
            if (count == 0 && file_->size().value_or(UINT64_MAX) < std::max(position_, first_size_))
                throw Error{"{} shrank while it was read, so its end was not inspected",
                            file_->path()};
            return count;
        }
        while (true) {
            const ssize_t count = ::read(STDIN_FILENO, into.data(), into.size());
            if (count >= 0) return static_cast<std::size_t>(count);
            if (errno != EINTR)
                throw Error{"cannot read standard input: {}",
                            std::generic_category().message(errno)};
        }
    }

    std::optional<OpenFile> file_;
    std::string unread_;
    std::uint64_t position_ = 0, first_size_ = 0;
};

// libarchive drops the last 64 KiB of a cut file, and waits for as much from a pipe. The commonest
// compression is spared both.
class GzipInput final : public Input {
public:
    explicit GzipInput(std::unique_ptr<Input> compressed) : compressed_{std::move(compressed)} {}

    std::size_t read(std::span<char> into) override {
        inflated_.clear();
        while (inflated_.empty() && damage_.empty()) {
            if (pending_.empty() && status_ != Inflater::Status::full && !refill()) break;
            if (status_ == Inflater::Status::finished) {
                // Another member may follow, or the padding of a tape.
                pending_ = after(pending_, pending_.find_first_not_of('\0'));
                if (pending_.empty()) continue;
                inflater_ = new_inflater();
            }
            status_ = inflater_.inflate(pending_, inflated_, into.size());
            if (status_ == Inflater::Status::corrupt) damage_ = "its gzip data is corrupt";
        }
        return inflated_.view().copy(into.data(), into.size());
    }

    bool is_ready() override {
        return !pending_.empty() || status_ == Inflater::Status::full || compressed_->is_ready();
    }
    bool is_flowing() override { return compressed_->is_flowing(); }
    bool is_compressed() const override { return true; }
    std::uint64_t position() const override { return compressed_->position(); }
    std::string damage() const override { return damage_; }

private:
    static Inflater new_inflater() {
        return {*std::pmr::new_delete_resource(), Inflater::Format::gzip};
    }

    bool refill() {
        pending_ = {buffer_.data(), compressed_->read(buffer_)};
        if (pending_.empty() && status_ != Inflater::Status::finished)
            damage_ = "its gzip data is cut short";
        return !pending_.empty();
    }

    std::unique_ptr<Input> compressed_;
    std::vector<char> buffer_ = std::vector<char>(compressed_read_size);
    Bytes pending_;  // in `buffer_`
    Inflater inflater_ = new_inflater();
    Inflater::Status status_ = Inflater::Status::needs_input;
    ByteBuffer inflated_;
    std::string damage_;
};

// libarchive takes an empty lz4 frame for the end, and any later member that it does not recognize.
// So the bytes that it has not used are kept, and a new reader must make sense of them.
class ArchiveInput final : public Input {
public:
    ArchiveInput(std::unique_ptr<Input> compressed, const Compression& compression)
        : compressed_{std::move(compressed)}, compression_{compression} {}

    std::size_t read(std::span<char> into) override {
        while (block_.empty() && damage_.empty() && (archive_ || open_reader())) read_block();
        const std::size_t count = block_.copy(into.data(), into.size());
        block_.remove_prefix(count);
        return count;
    }

    bool is_flowing() override { return compressed_->is_flowing(); }
    bool is_compressed() const override { return true; }
    std::uint64_t position() const override { return compressed_->position(); }
    std::string damage() const override { return damage_; }

private:
    // Returns false at the end of the input, or at damage.
    bool open_reader() {
        if (!skip_padding()) return false;
        archive_.reset(archive_read_new());
        if (!archive_) throw std::bad_alloc{};
        used_ = supplied_ = 0;
        // Anything but OK means that libarchive would run another program.
        if (compression_.enable(archive_.get()) != ARCHIVE_OK) {
            damage_ = "this system's libarchive was built without its compression";
            return false;
        }
        archive_read_support_format_raw(archive_.get());
        archive_read_support_format_empty(archive_.get());
        if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) {
            note_failure();
        } else if (archive_filter_count(archive_.get()) < 2) {  // it would pass the bytes through
            damage_ = "its compressed data is corrupt, or followed by something else";
        }
        has_header_ = false;
        return damage_.empty();
    }

    // One block at a time: archive_read_data would drop the blocks before a faulty one.
    void read_block() {
        archive_entry* entry = nullptr;
        const void* data = nullptr;
        std::size_t size = 0;
        la_int64_t offset = 0;
        const int status = std::exchange(has_header_, true)
                               ? archive_read_data_block(archive_.get(), &data, &size, &offset)
                               : archive_read_next_header(archive_.get(), &entry);
        if (status == ARCHIVE_OK) {
            block_ = {static_cast<const char*>(data), size};
        } else if (status == ARCHIVE_EOF && !read_failure_) {
            drop_used();
            archive_.reset();
            if (used_ == 0) damage_ = "its compressed data is corrupt";
        } else {
            note_failure();
        }
    }

    // Tapes and some writers add zeros. Returns whether anything else is left.
    bool skip_padding() {
        do {
            unused_.drop_front(unused_.view().find_first_not_of('\0'));
        } while (unused_.empty() && read_more());
        return !unused_.empty();
    }

    bool read_more() {
        const std::size_t count = compressed_->read(unused_.room(compressed_read_size));
        unused_.commit(count);
        return count > 0;
    }

    void drop_used() {
        const auto used = static_cast<std::uint64_t>(archive_filter_bytes(archive_.get(), -1));
        unused_.drop_front(used - std::exchange(used_, used));
    }

    // An exception must not pass through C.
    static la_ssize_t supply(archive* /*reader*/, void* context, const void** data) {
        auto& self = *static_cast<ArchiveInput*>(context);
        try {
            if (self.supplied_ > 0) {
                self.drop_used();
                self.read_more();
            }
            const Bytes fresh = after(self.unused_.view(), self.supplied_ - self.used_);
            self.supplied_ += fresh.size();
            *data = fresh.data();
            return static_cast<la_ssize_t>(fresh.size());
        } catch (...) {
            self.read_failure_ = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    void note_failure() {
        if (read_failure_) std::rethrow_exception(read_failure_);
        if (archive_errno(archive_.get()) == ENOMEM) throw std::bad_alloc{};
        const char* reason = archive_error_string(archive_.get());
        damage_ =
            fmt::format("decompression failed: {}", reason == nullptr ? "truncated input" : reason);
    }

    std::unique_ptr<Input> compressed_;
    const Compression& compression_;
    ByteBuffer unused_;
    std::unique_ptr<archive, decltype(&archive_read_free)> archive_{nullptr, archive_read_free};
    std::uint64_t supplied_ = 0, used_ = 0;  // since this reader was opened
    bool has_header_ = false;
    Bytes block_;  // decompressed, and not yet read
    std::string damage_;
    std::exception_ptr read_failure_;
};

}  // namespace

std::unique_ptr<Input> open_input(const std::string& path) {
    auto plain = std::make_unique<PlainInput>(path);
    if (plain->magic().starts_with("\x1f\x8b"))
        return std::make_unique<GzipInput>(std::move(plain));
    for (const Compression& compression : compressions)
        if (plain->magic().starts_with(compression.magic))
            return std::make_unique<ArchiveInput>(std::move(plain), compression);
    return plain;
}

}  // namespace hornbill
