#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stream/reassembler.h"

namespace hornbill {

// The stretches of a stream that raw `content` rules see on one packet. Gaps part them.
struct RawChunks {
    std::vector<Bytes> fresh;
    // The same, begun as far back as the parser asked.
    std::vector<Bytes> with_look_back;
    ByteBuffer gathered;  // for a chunk of segments that wait behind a gap

    void clear() {
        fresh.clear();
        with_look_back.clear();
    }
};

// One direction's bytes, kept until both of their readers have had them: the protocol's parser,
// and the rules that match the raw stream.
class TcpStream {
public:
    explicit TcpStream(Memory& memory) : bytes{memory} {}

    // The parser's next bytes, up to a gap or `limit`.
    Bytes unparsed(std::uint64_t limit) const;
    // The size of the gap, before `limit`, that follows the parser's next `size` bytes.
    std::uint64_t gap_after(std::size_t size, std::uint64_t limit) const;
    void consume(std::uint64_t size) { parsed_ += size; }

    // Adds the chunks that have not been inspected, up to `limit`, and counts them as inspected.
    void take_uninspected(std::uint64_t limit, RawChunks& chunks);
    // Inline, a packet is inspected at once, amid enough of its neighbours to make up a chunk.
    void take_around(std::uint64_t offset, Bytes payload, std::uint64_t chunk_size,
                     RawChunks& chunks);

    // Calls `visit` with the offset and the bytes of what is kept between the two, gap by gap.
    template <typename Visit>
    void for_each_run(std::uint64_t from, std::uint64_t to, Visit visit) const {
        for (const Reassembler::Run& run : bytes.runs()) {
            const std::uint64_t start = std::max(from, run.offset);
            if (start < std::min(to, run.end()))
                visit(start, first(after(run.bytes.view(), start - run.offset), to - start));
        }
    }

    // Frees what neither reader needs, before `limit`. The last `margin` inspected bytes stay.
    void release(std::uint64_t limit, std::uint64_t margin);

    // The bytes at the front that are kept only for `look_back`, up to a gap.
    Bytes looked_back_at(std::uint64_t acknowledged) const;

    bool is_wanted() const { return wants_parsing || wants_inspection || logged.has_value(); }
    // Nothing reads it, and it holds nothing: as for most packets, which are encrypted.
    bool is_spent() const { return !is_wanted() && bytes.is_clear(); }
    std::uint64_t parsed() const { return parsed_; }
    std::uint64_t inspected() const { return inspected_; }
    bool has_work_left() const;

    Reassembler bytes;
    std::uint64_t framed_from = UINT64_MAX;  // frames still need the bytes from here
    std::optional<std::uint64_t> logged;     // how far, if streams are logged
    std::uint32_t look_back = 0;
    std::uint32_t urgent_bytes = 0;  // taken out of the stream
    bool wants_parsing = true;
    bool wants_inspection = true;
    bool inspect_now = false;

    bool reached_depth = false;
    bool has_gap = false;

private:
    void list(std::uint64_t from, std::uint64_t to, std::vector<Bytes>& chunks) const;

    std::uint64_t parsed_ = 0;
    std::uint64_t inspected_ = 0;
};

}  // namespace hornbill
