// For tests: the form of a fuzzer's input, and a way for test rigs to leave such inputs as seeds.
#pragma once

#include <fmt/core.h>

#include <climits>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "base/cursor.h"

namespace hornbill {

// An input is a list of pieces. They have no lengths, which each mutation would have to keep right.
struct FuzzPiece {
    static constexpr Bytes separator = "\xf5~\xf5";

    // What the tag means in a conversation: these bits in the first piece, whose bytes are the
    // note,
    enum Setup : std::uint8_t { udp = 1, midstream = 2, low_limits = 4, no_demand = 8, ips = 16 };
    // and these in each turn.
    enum Turn : std::uint8_t { from_server = 1, gap = 2, end = 4, in_segments = 8 };

    std::uint8_t tag = 0;
    Bytes bytes;
};

// There is always at least one.
inline std::vector<FuzzPiece> pieces_of(Bytes input) {
    std::vector<FuzzPiece> pieces;
    for (bool has_more = true; has_more;) {
        const std::size_t end = input.find(FuzzPiece::separator);
        Cursor piece{first(input, end)};
        pieces.push_back({piece.u8(), piece.rest()});
        has_more = end != Bytes::npos;
        if (has_more) input.remove_prefix(end + FuzzPiece::separator.size());
    }
    return pieces;
}

// Does nothing unless HORNBILL_SEEDS names a directory.
inline void leave_seed(std::string_view kind, Bytes input) {
    const char* const seeds = std::getenv("HORNBILL_SEEDS");  // NOLINT(concurrency-mt-unsafe)
    if (seeds == nullptr) return;
    const auto directory = std::filesystem::path{seeds} / kind;
    std::filesystem::create_directories(directory);
    std::ofstream{directory / fmt::format("{:016x}", std::hash<Bytes>{}(input))} << input;
}

// Collects pieces, and leaves them as a seed when it ends.
class FuzzSeed {
public:
    FuzzSeed(std::string_view kind, const FuzzPiece& head) : kind_{kind} {
        (input_ += static_cast<char>(head.tag)) += head.bytes;
    }
    FuzzSeed(const FuzzSeed&) = delete;
    FuzzSeed& operator=(const FuzzSeed&) = delete;
    ~FuzzSeed() { leave_seed(kind_, input_); }  // NOLINT(bugprone-exception-escape)

    // With `joins`, it becomes a part of the piece before if that has the same tag.
    void add(unsigned tag, Bytes bytes, bool joins = false) {
        if (!joins || tag != last_tag_) (input_ += FuzzPiece::separator) += static_cast<char>(tag);
        input_ += bytes;
        last_tag_ = tag;
    }

private:
    std::string_view kind_;
    std::string input_;
    unsigned last_tag_ = UINT_MAX;
};

}  // namespace hornbill
