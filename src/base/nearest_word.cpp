#include "base/nearest_word.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace hornbill {
namespace {

// The fewest letters to add, drop, change or swap with a neighbour (optimal string alignment).
std::size_t slips_between(std::string_view a, std::string_view b) {
    std::vector slips(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            std::size_t& least = slips[i][j] = std::max(i, j);
            if (i == 0 || j == 0) continue;
            least = std::min({slips[i - 1][j] + 1, slips[i][j - 1] + 1,
                              slips[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = std::min(least, slips[i - 2][j - 2] + 1);
        }
    }
    return slips.back().back();
}

}  // namespace

std::optional<std::string_view> nearest_word(std::string_view unknown,
                                             std::span<const std::string_view> known) {
    const std::string word = lowercase(unknown);
    std::size_t limit = std::clamp<std::size_t>(word.size() / 4, 1, 3) + 1;
    std::optional<std::string_view> nearest;
    for (const std::string_view each : known) {
        if (word.size() >= each.size() + limit || each.size() >= word.size() + limit) continue;
        if (const std::size_t slips = slips_between(word, each); slips < limit) {
            limit = slips;
            nearest = each;
        }
    }
    return nearest;
}

std::string suggestion_for(std::string_view unknown, std::span<const std::string_view> known) {
    const std::string_view nearest = nearest_word(unknown, known).value_or("");
    return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest);
}

}  // namespace hornbill
