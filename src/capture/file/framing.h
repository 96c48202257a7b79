// The formats of capture files: where the packets are in a run of bytes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/cursor.h"
#include "base/file.h"
#include "capture/source.h"

namespace hornbill {

class Framing {
public:
    struct Progress {
        std::size_t used = 0;      // by whole records
        std::size_t needed = 0;    // by the next record, as far as is known
        std::string damage{};      // if not empty, why the next record cannot be read
        bool has_context = false;  // a record depends on those before it, or later ones on it
        // Records before the first packet that hold none, but that Wireshark numbers too.
        std::size_t other_frames = 0;
        std::string secrets{};  // lines of a key log, which came before all of the packets
    };

    virtual ~Framing() = default;

    // Appends the packets of the records at the front of `bytes`, until there are `most`, or
    // another kind of frame follows.
    // The next call continues with the first byte that was not used.
    virtual Progress frame(Bytes bytes, std::vector<CapturedPacket>& packets, std::size_t most) = 0;

    virtual bool can_hold_secrets() const { return false; }
    // Whether the last records of the file have some.
    virtual bool ends_with_secrets(const OpenFile& /*file*/) const { return false; }
    // They are known already.
    virtual void skip_secrets() {}

    // The rest is for reading from the middle of a file.

    // A guess, from the looks of the next few records.
    virtual bool may_start_records(Bytes bytes) const = 0;
    virtual std::unique_ptr<Framing> clone() const = 0;
    // A clone has framed the next packets, up to one of this time.
    virtual void note_skipped(Time /*latest*/) {}
};

// Enough for a pcap header, or for the fixed part of a pcapng section header.
inline constexpr std::size_t capture_header_size = 24;

// These take the first bytes of a file, and return null if it is in another format. Framing starts
// with those same bytes.
std::unique_ptr<Framing> recognize_pcap(Bytes start);
std::unique_ptr<Framing> recognize_pcapng(Bytes start);

// Reads numbers in the byte order of the machine that wrote a file.
class FileCursor : public Cursor {
public:
    FileCursor(Bytes bytes, bool big_endian) : Cursor{bytes}, big_endian_{big_endian} {}

    std::uint16_t u16() { return big_endian_ ? be16() : le16(); }
    std::uint32_t u32() { return big_endian_ ? be32() : le32(); }
    std::uint64_t u64() { return big_endian_ ? be64() : le64(); }

private:
    bool big_endian_;
};

}  // namespace hornbill
