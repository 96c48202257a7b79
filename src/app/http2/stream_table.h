#pragma once

#include <array>
#include <map>
#include <set>

#include "app/http2/content.h"
#include "protocol/parser.h"

namespace hornbill::http2 {

// Finds the transaction of a stream by the stream's number, and sees to it that each one ends.
class StreamTable {
public:
    StreamTable(Memory& memory, ContentReader& content, std::size_t most_streams)
        : content_{content},
          ids_{Ids{&memory}, Ids{&memory}},
          open_{&memory},
          remnants_{&memory},
          most_streams_{most_streams} {}

    Stream* find(Conversation& conversation, std::uint32_t number);
    // For a frame. Number 0 always gets a new one. With too many, the oldest is closed.
    Stream& find_or_open(Conversation& conversation, std::uint32_t number, FrameType type,
                         Direction direction);

    // One end has sent its last frame.
    void end(Stream& stream, Direction direction);
    // RST_STREAM: neither end wants any more of it (RFC 9113, section 6.4).
    void reset(Conversation& conversation, Stream& stream, Direction sender);
    // GOAWAY: the sender will not act on the other end's streams past `last` (section 6.8).
    void refuse_after(Conversation& conversation, Direction sender, std::uint32_t last);
    // Any of them may have lost data in this direction.
    void skip_gap(Conversation& conversation, Direction direction);

    // Whether a number is near enough to those in use to be taken for one after a gap.
    bool is_likely(std::uint32_t number) const;

private:
    using Ids = std::pmr::map<std::uint32_t, std::uint64_t>;
    using IdSet = std::pmr::set<std::uint64_t>;

    void close(Stream& stream);
    void drop(Stream& stream);
    void add_remnant(Conversation& conversation, const Stream& stream);
    Stream* close_oldest(Conversation& conversation, IdSet& ids);
    void forget_freed(const Conversation& conversation);

    ContentReader& content_;
    // These two are by the number's parity: the server's streams, then the client's.
    std::array<Ids, 2> ids_;
    std::array<std::uint32_t, 2> highest_begun_{};
    IdSet open_;
    IdSet remnants_;  // for what was still on its way when a stream ended
    std::size_t most_streams_;
};

}  // namespace hornbill::http2
