#include "search/prefilter.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/cursor.h"
#include "base/prefetch.h"

namespace hornbill {

void Prefilter::gather_literals(const NameCrowd& name_crowd) {
    constexpr std::size_t smallest_crowd = 32;
    auto added = std::exchange(added_, {});
    std::ranges::sort(added);
    added.erase(std::ranges::unique(added).begin(), added.end());
    for (auto each = added.begin(); each != added.end();) {
        const Literal& literal = literals_.emplace_back(each->first);
        const std::size_t start = rules_.size();
        rule_starts_.push_back(static_cast<std::uint32_t>(start));
        shortest_ = std::min(shortest_, literal.text.size());
        for (; each != added.end() && each->first == literal; ++each)
            rules_.push_back(each->second);

        const bool has_hint = rules_.back() == hint;
        const std::size_t count = rules_.size() - start - (has_hint ? 1 : 0);
        if (!name_crowd || count < smallest_crowd) continue;
        rules_[start] = first_crowd + name_crowd(std::span{rules_}.subspan(start, count));
        rules_.resize(start + 1);
        if (has_hint) rules_.push_back(hint);
    }
    rule_starts_.push_back(static_cast<std::uint32_t>(rules_.size()));
    literals_.shrink_to_fit();

    for (const Literal& literal : literals_)
        texts_.insert(texts_.end(), literal.text.begin(), literal.text.end());
    texts_.shrink_to_fit();
    Cursor texts{{texts_.data(), texts_.size()}};
    for (Literal& literal : literals_) literal.text = texts.take(literal.text.size());
}

void Prefilter::compile(bool long_buffers, Vectors vectors, const NameCrowd& name_crowd) {
    gather_literals(name_crowd);

    // A short literal near the start gets a table of its own, which reads only as far as it must.
    constexpr std::size_t near_start = 96;
    std::map<std::pair<bool, GramTable::Mesh>, std::vector<std::uint32_t>> for_tables;
    std::vector<std::uint32_t> for_anchors;
    for (std::uint32_t index = 0; index < literals_.size(); ++index) {
        const Literal& literal = literals_[index];
        const bool is_near = literal.is_short() && literal.latest_end <= near_start;
        if (AnchorTable::suits(literal) && (long_buffers || literal.is_short())) {
            for_anchors.push_back(index);
        } else {
            for_tables[{is_near, GramTable::mesh_for(literal, long_buffers)}].push_back(index);
        }
    }
    anchors_ = {literals_, for_anchors};
    // Registers can afford to look at every place, and one pass costs less than several.
    auto& at_every_place = for_tables[{false, {4, 1}}];
    const auto move_to_registers = [&](std::vector<std::uint32_t>& members, auto from) {
        const auto count = static_cast<std::size_t>(members.end() - from);
        if (vectors != Vectors::avx512 || at_every_place.size() + count > RegisterFilter::capacity)
            return false;
        at_every_place.insert(at_every_place.end(), from, members.end());
        members.erase(from, members.end());
        return true;
    };
    auto& shorter = for_tables[{false, {4, 2}}];
    auto& longer = for_tables[{false, {8, 4}}];
    if (move_to_registers(shorter, shorter.begin()) && !move_to_registers(longer, longer.begin())) {
        // A table of nothing but ASCII passes over most of what is compressed.
        const auto is_ascii = [&](std::uint32_t index) { return literals_[index].is_ascii(); };
        move_to_registers(longer, std::ranges::stable_partition(longer, is_ascii).begin());
    }
    for (const auto& [kind, members] : for_tables) {
        const GramTable::Mesh mesh = kind.second;
        // A pass that looks at every place takes as long as a search for this many literals.
        constexpr std::size_t few = 6;
        if (members.size() <= (long_buffers ? few / mesh.stride : 0)) {
            searched_.insert(searched_.end(), members.begin(), members.end());
        } else {
            tables_.emplace_back(literals_, members, mesh, vectors);
        }
    }
}

bool Prefilter::scan(Bytes bytes, Candidates& candidates) const {
    if (bytes.size() < shortest_) return false;
    bool has_hint = false;
    std::uint32_t previous = UINT32_MAX;
    const auto add_rules = [&](std::uint32_t literal) {
        if (std::exchange(previous, literal) == literal) return;
        for (std::uint32_t index = rule_starts_[literal]; index < rule_starts_[literal + 1];
             ++index) {
            if (rules_[index] < first_crowd) {
                candidates.add(rules_[index]);
            } else if (rules_[index] != hint) {
                candidates.add_crowd(rules_[index] - first_crowd);
            } else {
                has_hint = true;
            }
        }
    };
    if (!tables_.empty()) prefetch(first(bytes, 1024));
    anchors_.scan(bytes, literals_, add_rules);
    for (const GramTable& table : tables_) table.scan(bytes, literals_, add_rules);
    for (const std::uint32_t index : searched_) {
        const Literal& literal = literals_[index];
        if (find_pattern(first(bytes, literal.latest_end), literal.text, literal.nocase) !=
            Bytes::npos)
            add_rules(index);
    }
    return has_hint;
}

}  // namespace hornbill
