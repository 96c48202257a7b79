#pragma once

#include <cstdint>
#include <map>

#include "protocol/file.h"

namespace hornbill {

// Fills a File from chunks that name their offset, as file servers send them. A chunk that comes
// early waits for those before it. Where chunks overlap, the file keeps what it has.
class ChunkedFile {
public:
    // Of the chunks that wait. 0 is no limit.
    struct Limits {
        std::uint64_t bytes = std::uint64_t{64} << 20U;
        std::uint64_t chunks = 64;
    };
    enum class Admission : std::uint8_t { accepted, overlaps, too_many_bytes, too_many_chunks };

    // The file must outlive this: keep both in one transaction.
    ChunkedFile(Memory& memory, File& file) : file_{file}, waiting_{&memory} {}

    // Announces a chunk, whose bytes then go to `append` and `skip`. Beyond a limit they
    // are ignored. A chunk that was left unfinished truncates the file.
    Admission begin(std::uint64_t offset, std::uint64_t size, const Limits& limits);
    // Both ignore what lies beyond the chunk's size, such as padding.
    void append(Bytes part);
    // The capture lacks this much of the chunk.
    void skip(std::uint64_t size);

    // The size of all of it, of which a client may read only the start.
    void expect(std::uint64_t size) { expected_ = size; }
    void close();
    void truncate();

    File& file() const { return file_; }
    // The offset at which the file goes on.
    std::uint64_t position() const { return position_; }
    // What is still to come of the current chunk.
    std::uint64_t chunk_left() const { return left_; }
    std::uint64_t waiting_bytes() const { return waiting_bytes_; }

private:
    // After a gap the rest of a waiting chunk is only counted.
    struct Chunk {
        ByteBuffer bytes;
        std::uint64_t missing = 0;

        std::uint64_t size() const { return bytes.size() + missing; }
    };

    std::uint64_t pass_repeated(std::uint64_t size);
    void advance(std::uint64_t size);
    void forget_chunks();

    File& file_;
    std::pmr::map<std::uint64_t, Chunk> waiting_;  // by offset
    Chunk* early_ = nullptr;                       // the current chunk, if it has to wait
    std::uint64_t position_ = 0;
    std::uint64_t expected_ = 0;
    std::uint64_t left_ = 0;
    std::uint64_t repeated_ = 0;  // of what is left, at its front
    std::uint64_t waiting_bytes_ = 0;
};

}  // namespace hornbill
