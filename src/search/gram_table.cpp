#include "search/gram_table.h"

#include <algorithm>
#include <bit>

#include "base/hash.h"

namespace hornbill {
namespace {

// A gram that few literals have, such as no ".com" or "http", is likely to be rare in traffic.
class GramCounts {
public:
    GramCounts(std::span<const Literal> literals, std::span<const std::uint32_t> members,
               std::size_t width)
        : counts_(std::bit_ceil(128 * members.size())), width_{width} {
        for (const std::uint32_t index : members)
            for (std::size_t at = 0; at + width <= literals[index].text.size(); ++at)
                if (std::uint16_t& count = counts_[slot(literals[index].text, at)];
                    count < UINT16_MAX)
                    ++count;
    }

    // Of every `stride`th place from `first`.
    std::size_t rarest(Bytes text, std::size_t first, std::size_t stride) const {
        std::size_t best = first;
        for (std::size_t at = first; at + width_ <= text.size(); at += stride)
            if (commonness(text, at) < commonness(text, best)) best = at;
        return best;
    }

private:
    std::size_t slot(Bytes text, std::size_t at) const {
        return mix(gram_at(text, at, width_), 0) & (counts_.size() - 1);
    }
    // Traffic is full of zeros and spaces, which are alike in a gram, and has more letters than
    // other bytes.
    std::size_t commonness(Bytes text, std::size_t at) const {
        std::size_t score = std::size_t{4} * counts_[slot(text, at)];
        for (const char byte : text.substr(at, width_))
            score += byte == '\0' || byte == ' ' ? 2U : is_letter(byte) ? 1U : 0U;
        return score;
    }

    std::vector<std::uint16_t> counts_;
    std::size_t width_;
};

// Whether, however it lies, the mesh meets more of it than a run of one byte, such as padding is.
bool has_telling_grams(Bytes text, GramTable::Mesh mesh) {
    for (std::size_t phase = 0; phase < mesh.stride; ++phase) {
        if (phase + mesh.width > text.size()) return false;
        const std::size_t beyond = (text.size() - phase - mesh.width) % mesh.stride;
        const Bytes met = text.substr(phase, text.size() - phase - beyond);
        if (met.find_first_not_of(met.front()) == Bytes::npos) return false;
    }
    return true;
}

// At an odd place, a literal of four bytes shows only its last three, and whatever follows them.
void file_with_any_next_byte(Bytes text, std::uint32_t literal,
                             std::vector<GramIndex::Entry>& entries) {
    for (unsigned next = 0; next <= UINT8_MAX; ++next) {
        const std::array gram{text[1], text[2], text[3], static_cast<char>(next)};
        if ((next & case_bits<std::uint8_t>) != 0)
            entries.emplace_back(gram_at({gram.data(), gram.size()}, 0, gram.size()), text, 1,
                                 literal);
    }
}

}  // namespace

GramTable::Mesh GramTable::mesh_for(const Literal& literal, bool long_buffers) {
    const std::size_t size = literal.text.size();
    if (!long_buffers || size < 4) return {std::bit_floor(std::min<std::size_t>(size, 4)), 1};
    if (size == 4) return {4, 2};
    for (const Mesh mesh : {Mesh{8, 4}, Mesh{4, 2}})
        if (has_telling_grams(literal.text, mesh)) return mesh;
    return {4, 1};
}

GramTable::GramTable(std::span<const Literal> literals, std::span<const std::uint32_t> members,
                     Mesh mesh, Vectors vectors)
    : mesh_{mesh} {
    const auto [width, stride] = mesh;
    const GramCounts run_totals{literals, members, width};
    std::vector<GramIndex::Entry> entries;
    for (const std::uint32_t index : members) {
        const Literal& literal = literals[index];
        for (std::size_t phase = 0; phase < stride; ++phase) {
            if (phase + width > literal.text.size()) {
                file_with_any_next_byte(literal.text, index, entries);
                latest_end_ =
                    std::max(latest_end_, literal.latest_end +
                                              (literal.latest_end != Literal::anywhere ? 1 : 0));
                continue;
            }
            const std::size_t at = run_totals.rarest(literal.text, phase, stride);
            entries.emplace_back(gram_at(literal.text, at, width), literal.text, at, index);
            const std::size_t tail = literal.text.size() - at - width;
            latest_end_ =
                std::max(latest_end_, literal.latest_end - std::min(literal.latest_end, tail));
            reach_from_end_ =
                std::max(reach_from_end_, literal.at_end ? tail + width : Literal::anywhere);
        }
    }
    index_ = GramIndex{std::move(entries), vectors, width};
}

}  // namespace hornbill
