// Lists that come from feeds: datasets, digests and reputations. One bad line must not cost the
// others.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rules/file_reader.h"

namespace hornbill {

// What the user should hear of, though loading goes on.
using Warnings = std::vector<std::string>;

std::string read_list_text(FileReader& files, const std::string& path);

// Counts a list's entries, and names the bad ones. A rule may name any file as a list, so no
// message quotes it.
class ListReview {
public:
    // `expected` describes an entry, as in "an IP address".
    ListReview(std::string path, std::string_view expected, Warnings& warnings)
        : path_{std::move(path)}, expected_{expected}, warnings_{warnings} {}

    // `take` returns whether the line was good.
    void read_lines(FileReader& files, const std::function<bool(std::string_view)>& take);
    // `unit` is what the numbers count.
    void note(bool is_good, std::string_view unit, std::size_t number);
    // Throws an Error if there were only bad entries: that is the wrong file, and with a negated
    // test its rule would match everything.
    void require_entries() const;

private:
    static constexpr std::size_t most_named = 10;

    std::string path_, expected_;
    Warnings& warnings_;
    std::size_t good_ = 0, bad_ = 0;
};

}  // namespace hornbill
