#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "base/file.h"

namespace hornbill {

// The bytes of a file or a pipe.
class Input {
public:
    virtual ~Input() = default;

    // Returns the number of bytes read, which is 0 only at the end or at damage. From a pipe it
    // takes what has arrived. Throws an Error if the system fails to read.
    virtual std::size_t read(std::span<char> into) = 0;
    // Waits a moment for something to read. False means that `read` would wait on.
    virtual bool is_ready() { return true; }
    // Whether more has arrived, or does within a millisecond.
    virtual bool is_flowing() { return true; }
    // How far it has read into the file itself, before any decompression.
    virtual std::uint64_t position() const = 0;
    // Why the bytes ended early, if they did.
    virtual std::string damage() const { return {}; }
    virtual bool is_compressed() const { return false; }

    // Null unless its bytes are those of a file. After its first read, it can then skip ahead.
    virtual const OpenFile* file() const { return nullptr; }
    virtual void skip_to(std::uint64_t /*position*/) {}
};

// Whether the name stands for a descriptor that the process was given.
inline bool is_stream(const std::string& path) {
    return path == "-" || path == "/dev/stdin" || path.starts_with("/dev/fd/");
}

// "-" is standard input. Compression is recognized by content, whatever the name, and undone.
std::unique_ptr<Input> open_input(const std::string& path);

}  // namespace hornbill
