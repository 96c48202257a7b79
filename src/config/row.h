// Settings are declared once, as rows beside the code that needs them:
//
//     constexpr auto rows = table_of<Limits>({
//         {"memcap", as::size<&Limits::memcap>, "64 MiB", "The memory for all sessions"},
//         {"hash-size", as::no_effect, "", "The table grows by itself"},
//     });
//     const Limits limits = rows.read(config["stream"]);
//
// The same rows check a whole configuration, name its unknown keys and make the reference.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <limits>
#include <optional>
#include <span>

#include "config/setting.h"

namespace hornbill {

struct SettingRow;
using SettingRows = std::span<const SettingRow>;

// What Hornbill makes of a key, and of its value.
struct SettingForm {
    enum class Use : std::uint8_t {
        value,        // one word or number
        tree,         // its reader takes all that is under the key
        section,      // further rows apply under the key
        no_effect,    // nor has anything under the key
        unsupported,  // asking for it is a warning
        unsafe,       // asking for it is an error, since going on without it would be unsafe
    };

    Use use;
    // The values that it takes, in words. If it is unsupported, the one that asks for nothing.
    std::string_view takes{};
    // The same, if that has to be worked out.
    std::string (*describe)() = nullptr;
    // Throws an Error for a faulty value. Without `settings` it only checks.
    void (*read)(const Setting& setting, void* settings) = nullptr;
    const SettingRow* first_row = nullptr;
    std::size_t row_count = 0;
};

struct SettingRow {
    // Dotted. A `*` stands for a list item, or for a name that the user chooses.
    std::string_view path;
    SettingForm form;
    // As a user would write it. Without one, the member stays as it is.
    std::string_view fallback;
    // What it does; or why it has no effect, or what to do instead.
    std::string_view help;
};

// Rows with a `*`, and those of further sections, are left to the caller.
void read_defaults(SettingRows rows, void* settings);
void read_given(SettingRows rows, const Setting& section, void* settings);

// A form that fills a member of `Settings`, or none.
template <typename Settings>
struct FormOf : SettingForm {};

template <typename Settings, std::size_t count>
struct SettingTable {
    // The defaults, and over them what the section gives.
    Settings read(const Setting& section) const {
        Settings settings{};
        fill(settings, section);
        return settings;
    }
    // The same, for a constructor.
    void fill(Settings& settings, const Setting& section) const {
        read_defaults(rows, &settings);
        update(settings, section);
    }
    // Only what the section gives, for one that inherits the rest.
    void update(Settings& settings, const Setting& section) const {
        read_given(rows, section, &settings);
    }

    constexpr operator SettingRows() const { return rows; }  // NOLINT(google-explicit-constructor)

    std::array<SettingRow, count> rows;
};

// A row whose form may fill only a member of `Settings`.
template <typename Settings>
struct RowOf : SettingRow {
    template <typename Owner>
        requires std::same_as<Owner, Settings> || std::same_as<Owner, void>
    constexpr RowOf(std::string_view key, FormOf<Owner> how, std::string_view usual,
                    std::string_view purpose)
        : SettingRow{key, how, usual, purpose} {}
};

template <typename Settings, std::size_t count>
constexpr SettingTable<Settings, count> table_of(
    const RowOf<Settings> (&rows)[count]) {  // NOLINT(*-avoid-c-arrays)
    SettingTable<Settings, count> table{};
    std::copy_n(rows, count, table.rows.begin());
    return table;
}

// For a setting that is yes, no or auto.
enum class Toggle : std::uint8_t { off, on, automatic };

constexpr bool is_on(Toggle setting, bool automatic) {
    return setting == Toggle::automatic ? automatic : setting == Toggle::on;
}

// One word of a choice.
template <typename Value>
struct Spelling {
    std::string_view text;
    Value value;
};

// The forms. A member may also be a std::optional, which is empty if the key is not given.
namespace as {
namespace detail {

template <typename Pointer>
struct Member;
template <typename Settings, typename Value>
struct Member<Value Settings::*> {
    using Owner = Settings;
    using Type = Value;
};
template <typename Settings, typename Value>
struct Member<std::optional<Value> Settings::*> : Member<Value Settings::*> {};

template <auto member>
using Owner = typename Member<decltype(member)>::Owner;
template <auto member>
using Type = typename Member<decltype(member)>::Type;

template <auto member, auto parse>
void store(const Setting& setting, void* settings) {
    auto value = parse(setting);
    if (settings != nullptr)
        static_cast<Owner<member>*>(settings)->*member = Type<member>(std::move(value));
}

template <auto member, auto parse>
constexpr FormOf<Owner<member>> value(std::string_view takes, std::string (*describe)() = nullptr) {
    return {{SettingForm::Use::value, takes, describe, store<member, parse>}};
}

// Sums and differences of settings must not overflow.
template <auto member>
constexpr std::uint64_t widest =
    std::min<std::uint64_t>(std::numeric_limits<Type<member>>::max(), INT64_MAX / 2);

bool read_flag(const Setting& setting);
Toggle read_toggle(const Setting& setting);
double read_real(const Setting& setting);
std::string read_text(const Setting& setting);
std::vector<std::string> read_texts(const Setting& setting);
Setting read_later(const Setting& setting);

enum class Unit : std::uint8_t { none, bytes, seconds };
std::uint64_t read_number(const Setting& setting, Unit unit, std::uint64_t lowest,
                          std::uint64_t highest);
std::string describe_number(Unit unit, std::uint64_t lowest, std::uint64_t highest);
std::string describe_words(const std::vector<std::string_view>& words);

template <Unit unit, std::uint64_t lowest, std::uint64_t highest>
struct Number {
    static std::uint64_t read(const Setting& setting) {
        return read_number(setting, unit, lowest, highest);
    }
    static std::string describe() { return describe_number(unit, lowest, highest); }
};

template <const auto& words>
struct Choice {
    static std::vector<std::string_view> texts() {
        std::vector<std::string_view> all;
        for (const auto& word : words) all.push_back(word.text);
        return all;
    }
    static auto read(const Setting& setting) { return words[setting.index_among(texts())].value; }
    static std::string describe() { return describe_words(texts()); }
};

template <auto member, typename Kind>
constexpr auto described = value<member, Kind::read>({}, Kind::describe);

}  // namespace detail

template <auto member>
inline constexpr auto flag = detail::value<member, detail::read_flag>("yes, no");
template <auto member>
inline constexpr auto flag_or_auto = detail::value<member, detail::read_toggle>("yes, no, auto");
template <auto member>
inline constexpr auto real = detail::value<member, detail::read_real>("a number");
template <auto member>
inline constexpr auto text = detail::value<member, detail::read_text>("text");

template <auto member, std::uint64_t lowest = 0, std::uint64_t highest = detail::widest<member>>
inline constexpr auto count =
    detail::described<member, detail::Number<detail::Unit::none, lowest, highest>>;
template <auto member, std::uint64_t lowest = 0, std::uint64_t highest = detail::widest<member>>
inline constexpr auto size =
    detail::described<member, detail::Number<detail::Unit::bytes, lowest, highest>>;
template <auto member, std::uint64_t lowest = 0, std::uint64_t highest = UINT32_MAX>
inline constexpr auto seconds =
    detail::described<member, detail::Number<detail::Unit::seconds, lowest, highest>>;

// `words` is an array of `Spelling`.
template <auto member, const auto& words>
inline constexpr auto choice = detail::described<member, detail::Choice<words>>;

// By a function of a `Setting`, which also gets a list or a map.
template <auto member, auto parse>
constexpr FormOf<detail::Owner<member>> parsed(std::string_view takes) {
    return {{SettingForm::Use::tree, takes, nullptr, detail::store<member, parse>}};
}

template <auto member>
inline constexpr auto texts = parsed<member, detail::read_texts>("a list");

// The member is the `Setting` itself, for what needs other settings to be read, such as a list of
// ports with variables. It has no default.
template <auto member>
constexpr auto later(std::string_view takes) {
    return parsed<member, detail::read_later>(takes);
}

// A table, or an array of rows.
template <const auto& rows>
inline constexpr FormOf<void> section{{.use = SettingForm::Use::section,
                                       .first_row = SettingRows{rows}.data(),
                                       .row_count = SettingRows{rows}.size()}};

inline constexpr FormOf<void> no_effect{{SettingForm::Use::no_effect}};
// `harmless` is the value that asks for nothing, such as "no". Without it, any value asks.
constexpr FormOf<void> unsupported(std::string_view harmless = {}) {
    return {{SettingForm::Use::unsupported, harmless}};
}
constexpr FormOf<void> unsafe(std::string_view harmless = {}) {
    return {{SettingForm::Use::unsafe, harmless}};
}

}  // namespace as
}  // namespace hornbill
