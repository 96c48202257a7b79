#include "config/row.h"

#include <fmt/format.h>

#include "base/text.h"

namespace hornbill {
namespace {

bool fills_a_member(const SettingRow& row) {
    return row.form.read != nullptr && row.path.find('*') == std::string_view::npos;
}

}  // namespace

void read_defaults(SettingRows rows, void* settings) {
    for (const SettingRow& row : rows) {
        if (!fills_a_member(row) || row.fallback.empty()) continue;
        const ConfigNode node{.value = std::string{row.fallback}};
        row.form.read({&node, std::string{row.path}}, settings);
    }
}

void read_given(SettingRows rows, const Setting& section, void* settings) {
    for (const SettingRow& row : rows) {
        if (!fills_a_member(row)) continue;
        const Setting setting = section[row.path];
        const bool is_tree = setting.is_list() || !setting.children().empty();
        if (setting.has_value() || (is_tree && row.form.use == SettingForm::Use::tree))
            row.form.read(setting, settings);
    }
}

namespace as::detail {

bool read_flag(const Setting& setting) { return setting.boolean(false); }
double read_real(const Setting& setting) { return setting.real(0); }
std::string read_text(const Setting& setting) { return setting.text(); }
std::vector<std::string> read_texts(const Setting& setting) { return setting.texts(); }
Setting read_later(const Setting& setting) { return setting; }

Toggle read_toggle(const Setting& setting) {
    if (equals_nocase(setting.text(), "auto")) return Toggle::automatic;
    return read_flag(setting) ? Toggle::on : Toggle::off;
}

std::uint64_t read_number(const Setting& setting, Unit unit, std::uint64_t lowest,
                          std::uint64_t highest) {
    const std::uint64_t value =
        unit == Unit::bytes ? setting.size(0, highest) : setting.integer(0, highest);
    if (value < lowest) setting.refuse(fmt::format("it must be at least {}", lowest));
    return value;
}

std::string describe_number(Unit unit, std::uint64_t lowest, std::uint64_t highest) {
    constexpr std::array<std::string_view, 3> kinds{"a whole number", "a size", "seconds"};
    std::string text{kinds[static_cast<std::size_t>(unit)]};
    if (lowest > 0) text += fmt::format(" from {}", lowest);
    if (highest < INT32_MAX) text += fmt::format(" up to {}", highest);
    return text;
}

std::string describe_words(const std::vector<std::string_view>& words) {
    return fmt::format("{}", fmt::join(words, ", "));
}

}  // namespace as::detail
}  // namespace hornbill
