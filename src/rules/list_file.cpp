#include "rules/list_file.h"

#include "base/error.h"
#include "base/file.h"

namespace hornbill {

std::string read_list_text(FileReader& files, const std::string& path) {
    return files.read(path, std::size_t{4} << 30U);
}

void ListReview::read_lines(FileReader& files, const std::function<bool(std::string_view)>& take) {
    const std::string text = read_list_text(files, path_);
    for (const Line& line : content_lines(text)) note(take(line.text), "line", line.number);
}

void ListReview::note(bool is_good, std::string_view unit, std::size_t number) {
    ++(is_good ? good_ : bad_);
    if (is_good) return;
    if (bad_ <= most_named) {
        warnings_.push_back(
            fmt::format("{}: {} {} is skipped: expected {}", path_, unit, number, expected_));
        return;
    }
    if (bad_ > most_named + 1) warnings_.pop_back();
    warnings_.push_back(fmt::format("{}: {} more are skipped", path_, bad_ - most_named));
}

void ListReview::require_entries() const {
    if (good_ > 0) return;
    if (bad_ > 0) throw Error{"no entry of {} is {}", path_, expected_};
    warnings_.push_back(fmt::format("the list {} is empty", path_));
}

}  // namespace hornbill
