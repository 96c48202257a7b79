// The data of reads and writes, on its way to files and pipes.
#pragma once

#include "app/smb/session.h"

namespace hornbill::smb {

struct Chunk {
    Handle handle{};
    std::uint64_t file_offset = 0;
    std::uint64_t start = 0, size = 0;  // in its message, of which it may be in the tail
};

// Whether the chunk lies in its message, and is within the configured and the negotiated limit.
// If not, this raises the event.
bool admit(const Session& session, const Message& message, const Chunk& chunk);
bool exceeds_limits(const Session& session, Direction direction, std::uint64_t size);

void begin_chunk(const Session& session, const Message& message, const Chunk& chunk);
void continue_chunk(const Session& session, Direction direction, Bytes tail);
// The capture lacks this much of the message's tail.
void skip_in_chunk(const Session& session, Direction direction, std::uint64_t size);

// No more will be read of the file, though it stays open.
void reach_end_of_file(const Session& session, const Handle& handle);
void close_file(const Session& session, const Handle& handle, Direction direction,
                std::optional<Status> status = {});
// Ends the files that have been idle for a minute since a gap, in which they may have been closed.
void expire_files(const Session& session);

}  // namespace hornbill::smb
