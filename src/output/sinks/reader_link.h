#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "base/descriptor.h"

namespace hornbill {

// The way to another process on this machine, which may stall, leave and come back. No call waits
// for it, and each reader begins with a whole record.
class ReaderLink {
public:
    enum class Kind : std::uint8_t { pipe, stream, datagrams, either_socket };

    ReaderLink(std::string path, Kind kind) : path_{std::move(path)}, kind_{kind} {}

    // At the start of a run. Without a reader it is an Error only if one `is_needed`.
    void open(bool is_needed);
    // Before each `send`. Throws an Error if there is no reader.
    void connect();
    bool is_stream() const { return is_stream_; }

    // Sends one datagram, or records that each have `end` as their last byte. Returns the size of
    // those that have gone whole; the next call must begin with the rest.
    std::size_t send(Bytes records, char end = '\n');
    // Gives a reader that took nothing a moment.
    void pause() const;

private:
    [[noreturn]] void fail() const;

    std::string path_;
    Kind kind_;
    Descriptor descriptor_;
    bool is_stream_ = false;
    bool is_new_ = false;    // it has been made for the very records that are on offer
    std::size_t begun_ = 0;  // bytes of the first record that have gone
};

}  // namespace hornbill
