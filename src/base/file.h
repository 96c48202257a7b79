#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace hornbill {

// An open file. Every failure is an Error that names it.
class OpenFile {
public:
    enum class Mode : std::uint8_t { read, append, overwrite };

    OpenFile(std::string path, Mode mode);
    OpenFile(OpenFile&& other) noexcept;
    OpenFile& operator=(OpenFile&&) = delete;
    ~OpenFile();

    // Returns the number of bytes read, which is 0 only at the end.
    std::size_t read(std::span<char> into);
    // From any thread, in a regular file. Returns fewer than asked for only at the end.
    std::size_t read_at(std::uint64_t offset, std::span<char> into) const;
    void seek(std::uint64_t offset);
    void write(Bytes bytes);
    // Returns how many it wrote, which may be fewer just before a failure.
    std::size_t write_some(Bytes bytes);
    // These two leave anything but a regular file as it is.
    void take_back(std::size_t written);
    void set_permissions(unsigned bits);
    // Some file systems report a failed write only here.
    void close();

    // Of a regular file.
    std::optional<std::uint64_t> size() const;
    const std::string& path() const { return path_; }
    int descriptor() const { return descriptor_; }

private:
    [[noreturn]] void fail(std::string_view action) const;

    std::string path_;
    int descriptor_;
};

// A file of at most `size_limit` bytes.
std::string read_file(const std::string& path, std::size_t size_limit);
// A text file of at most `size_limit` bytes, less its byte order mark.
std::string read_text_file(const std::string& path, std::size_t size_limit);
// The same, of the bytes of such a file.
std::string as_text(std::string text, const std::string& path, std::size_t size_limit);

// Readers see the old content or the new, whenever the program is stopped. The file keeps its mode
// and the links that lead to it. A pipe or a device is simply written to.
void replace_file(const std::string& path, const std::function<void(OpenFile&)>& write);
void replace_file(const std::string& path, Bytes content);

struct Line {
    std::string_view text;  // trimmed
    std::size_t number;
};

// The lines that are neither blank nor a `#` comment. They may end in LF, CRLF or CR.
std::vector<Line> content_lines(std::string_view text);

}  // namespace hornbill
