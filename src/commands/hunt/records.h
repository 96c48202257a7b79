// The files that the steps of a hunt leave for each other: records, each after its size. None stays
// open between two reads or writes, so that thousands can be merged.
#pragma once

#include <optional>
#include <string>

#include "base/packing.h"

namespace hornbill::hunt {

// The file gets its name only once it is whole. There must be no other writer of it.
class RecordWriter {
public:
    explicit RecordWriter(std::string path) : path_{std::move(path)} {}
    RecordWriter(const RecordWriter&) = delete;
    RecordWriter& operator=(const RecordWriter&) = delete;
    ~RecordWriter();

    // These return the record's offset.
    std::uint64_t add_bytes(Bytes record);
    template <typename... Values>
    std::uint64_t add(const Values&... values) {
        record_.clear();
        pack(record_, values...);
        return add_bytes(record_.view());
    }
    void commit();

private:
    void flush();
    std::string draft() const { return path_ + ".draft"; }

    std::string path_;
    ByteBuffer record_, waiting_;
    std::uint64_t written_ = 0;
    bool has_draft_ = false;
};

class RecordReader {
public:
    explicit RecordReader(std::string path, std::uint64_t offset = 0)
        : path_{std::move(path)}, offset_{offset} {}

    // It lasts until the next call. None at the end; an Error if that is within a record.
    std::optional<Bytes> next();

private:
    bool has(std::size_t size);

    std::string path_;
    std::uint64_t offset_;  // of what is yet to be read
    ByteBuffer buffer_;
    std::size_t used_ = 0;
};

// Reads the record at this offset, and no more.
Bytes read_record(const std::string& path, std::uint64_t offset, ByteBuffer& into);

template <typename T>
T load(const std::string& path, std::uint64_t offset = 0) {
    ByteBuffer buffer;
    Bytes record = read_record(path, offset, buffer);
    return unpacked<T>(record);
}

template <typename T>
void save(const std::string& path, const T& value) {
    RecordWriter writer{path};
    writer.add(value);
    writer.commit();
}

// Returns once the file is on the disk.
void make_durable(const std::string& path);

}  // namespace hornbill::hunt
