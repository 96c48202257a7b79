#include "protocol/witness.h"

#include <algorithm>

namespace hornbill {

void Witness::keep(std::uint64_t number, std::span<const NamedValue> names) const {
    const auto named = std::ranges::find(names, number, &NamedValue::value);
    values_->push_back(named == names.end() ? std::to_string(number)
                                            : fmt::format("{} ({})", number, named->name));
}

void Witness::keep(fmt::string_view format, fmt::format_args arguments) const {
    values_->push_back(fmt::vformat(format, arguments));
}

}  // namespace hornbill
