#include "commands/hunt/records.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "base/descriptor.h"
#include "base/file.h"

namespace hornbill::hunt {
namespace {

constexpr std::size_t transfer_size = std::size_t{64} << 10U;
using RecordSize = std::uint64_t;

[[noreturn]] void refuse_damaged(const std::string& path) {
    throw Error{"{} is damaged; delete the hunt's folder, and start again", path};
}

}  // namespace

RecordWriter::~RecordWriter() {
    if (has_draft_) ::unlink(draft().c_str());
}

std::uint64_t RecordWriter::add_bytes(Bytes record) {
    const std::uint64_t offset = written_ + waiting_.size();
    pack(waiting_, record);
    if (waiting_.size() >= transfer_size) flush();
    return offset;
}

void RecordWriter::flush() {
    OpenFile file{draft(), std::exchange(has_draft_, true) ? OpenFile::Mode::append
                                                           : OpenFile::Mode::overwrite};
    file.write(waiting_.view());
    file.close();
    written_ += waiting_.size();
    waiting_.clear();
}

void RecordWriter::commit() {
    flush();
    make_durable(draft());
    if (std::rename(draft().c_str(), path_.c_str()) != 0)
        throw Error{"cannot write {}: {}", path_, last_error()};
    has_draft_ = false;
}

bool RecordReader::has(std::size_t size) {
    if (buffer_.size() - used_ >= size) return true;
    buffer_.drop_front(std::exchange(used_, 0));
    const OpenFile file{path_, OpenFile::Mode::read};
    const std::uint64_t left = std::max(file.size().value_or(0), offset_) - offset_;
    const std::size_t count = file.read_at(
        offset_, buffer_.room(std::min<std::uint64_t>(std::max(size, transfer_size), left)));
    buffer_.commit(count);
    offset_ += count;
    return buffer_.size() >= size;
}

std::optional<Bytes> RecordReader::next() {
    if (!has(sizeof(RecordSize))) {
        if (!buffer_.empty()) refuse_damaged(path_);
        buffer_.release();
        return std::nullopt;
    }
    Bytes header = after(buffer_.view(), std::exchange(used_, used_ + sizeof(RecordSize)));
    const auto size = take_object<RecordSize>(header);
    if (!has(size)) refuse_damaged(path_);
    return buffer_.view().substr(std::exchange(used_, used_ + size), size);
}

Bytes read_record(const std::string& path, std::uint64_t offset, ByteBuffer& into) {
    const OpenFile file{path, OpenFile::Mode::read};
    const auto read = [&](std::uint64_t from, std::uint64_t size) {
        into.clear();
        if (size > file.size().value_or(0) || file.read_at(from, into.room(size)) < size)
            refuse_damaged(path);
        into.commit(size);
        return into.view();
    };
    Bytes header = read(offset, sizeof(RecordSize));
    return read(offset + sizeof(RecordSize), take_object<RecordSize>(header));
}

void make_durable(const std::string& path) {
    const OpenFile file{path, OpenFile::Mode::append};
    if (::fsync(file.descriptor()) != 0) throw Error{"cannot write {}: {}", path, last_error()};
}

}  // namespace hornbill::hunt
