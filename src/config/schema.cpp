#include "config/schema.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "config/config.h"
#include "config/key_hints.h"

namespace hornbill {
namespace {

using Use = SettingForm::Use;

bool says_no(const Setting& setting) {
    const std::string word = lowercase(setting.text());
    return word == "no" || word == "false" || word == "off" || word == "0";
}

// With its place, as "FILE:LINE: KEY" or "--set KEY".
std::string placed(std::string_view origin, std::string_view key) {
    return fmt::format("{}{} {}", origin, origin == "--set" ? "" : ":", key);
}

class SettingsPass {
public:
    SettingsPass(const Schema& schema, const Setting& root) : root_{root}, all_rows_{schema} {}

    std::vector<std::string> run() {
        visit_members(root_, all_rows_, {});
        check_variables();
        if (!unsupported_.empty())
            warnings_.push_back(
                fmt::format("configured but not supported yet: {}", fmt::join(unsupported_, ", ")));
        return warnings_;
    }

private:
    struct Context {
        bool is_off = false;      // in a section that is switched off, nothing is asked for
        bool is_covered = false;  // one row speaks for all the keys here
        // For an item of a list, which asks for something by being there. A bare word has no
        // setting of its own to give the place.
        std::string_view item_origin{};
    };

    void visit(const Setting& setting, const RowCursor& rows, Context context) {
        context.is_off = context.is_off || says_no(setting["enabled"]);
        bool takes_value = false, has_members = false;
        for (const auto& [rest, row] : rows.matches()) {
            has_members = has_members || !rest.empty();
            if (!rest.empty() || row->form.use == Use::section) continue;
            apply(*row, setting, context);
            takes_value = true;
            context.is_covered = context.is_covered || row->form.use != Use::value;
        }
        if (context.is_covered && !has_members) return;
        if (takes_value && !context.is_covered && (setting.is_list() || !has_members) &&
            !setting.children().empty())
            setting.refuse("it takes one value");
        if (setting.has_value() && !takes_value && !context.is_covered)
            warn_of_section(setting, rows);
        visit_members(setting, rows, {context.is_off, context.is_covered});
    }

    void apply(const SettingRow& row, const Setting& setting, const Context& context) {
        const SettingForm& form = row.form;
        if (form.read != nullptr) {
            const bool is_tree = setting.is_list() || !setting.children().empty();
            if (setting.has_value() || (is_tree && form.use == Use::tree))
                form.read(setting, nullptr);
        } else if (form.use != Use::no_effect && asks(setting, form.takes, context)) {
            const std::string_view origin =
                setting.present() ? setting.origin() : context.item_origin;
            if (form.use == Use::unsafe)
                throw Error{"{} is not supported, and it would be unsafe to go on without it. {}",
                            placed(origin, setting.path()), row.help};
            unsupported_.push_back(fmt::format("{} ({})", setting.path(), origin));
        }
    }

    static bool asks(const Setting& setting, std::string_view harmless, const Context& context) {
        if (context.is_off) return false;
        if (!setting.has_value())
            return !context.item_origin.empty() || !setting.children().empty();
        return harmless == "no" ? !says_no(setting) : !equals_nocase(setting.text(), harmless);
    }

    void visit_members(const Setting& section, const RowCursor& rows, const Context& context) {
        const bool is_named_list =
            section.is_list() && has_named_items(section.name()) && !context.is_covered;
        for (const Setting& member : section.children()) {
            const RowCursor inner = rows[member.name()];
            if (inner.empty()) {
                if (!context.is_covered) warn_of_unknown(section.path(), member, rows);
            } else if (is_named_list) {
                visit_item(section, member, inner, context);
            } else {
                visit(member, inner, context);
            }
        }
    }

    // Only its first word counts: `- name`, or `- name: ...`.
    void visit_item(const Setting& list, const Setting& item, const RowCursor& rows,
                    Context context) {
        const std::vector<Setting> members = item.children();
        if (members.empty() && !item.has_value()) return;
        const std::string name = item.text(members.empty() ? "" : members.front().name());
        const Setting named = item[name];
        context.item_origin = item.origin();
        if (list.path() == "outputs" && !named["enabled"].has_value()) context.is_off = true;
        if (!rows[name].empty()) {
            visit(named, rows[name], context);
        } else {
            const std::optional<std::string> mended = rows.mend(name);
            warn(item.origin(), named.path(), name,
                 mended ? std::optional{item[*mended].path()} : std::nullopt);
        }
        for (const Setting& stray : members) {
            if (same_key(stray.name(), name)) continue;
            // It is at the wrong position, or indented too little.
            const std::string key = key_to_leaf(stray);
            const Setting& home = rows[name][stray.name()].empty() ? list : named;
            warn(stray.origin(), item[key].path(), stray.name(), home[key].path());
        }
    }

    // Users name their own variables, so only a near twin is taken for a mistake.
    void check_variables() {
        const Setting vars = root_["vars"];
        for (const Setting& group : vars.children()) {
            if (!same_key(group.name(), "address-groups") &&
                !same_key(group.name(), "port-groups")) {
                warn(group.origin(), group.path(), group.name(), find_variable(vars, group.name()));
                continue;
            }
            for (const Setting& variable : group.children())
                if (const auto twin = find_variable(vars, variable.name());
                    variable.origin() == "--set" && twin && !twin->ends_with(variable.name()))
                    warn(variable.origin(), variable.path(), variable.name(), twin);
        }
    }

    // From its own name down, as long as there is one way to go.
    static std::string key_to_leaf(const Setting& setting) {
        const std::vector<Setting> members = setting.children();
        if (members.size() != 1 || setting.is_list()) return std::string{setting.name()};
        return fmt::format("{}.{}", setting.name(), key_to_leaf(members.front()));
    }

    void warn_of_unknown(const std::string& parent, const Setting& unknown, const RowCursor& rows) {
        const std::string prefix = parent.empty() ? "" : parent + '.';
        const std::string key = key_to_leaf(unknown);
        const std::string last_word = key.substr(key.rfind('.') + 1);
        std::optional<std::string> meant = rows.mend(key);
        if (meant) meant = prefix + *meant;
        if (!meant) meant = find_variable(root_["vars"], last_word);
        if (!meant) meant = all_rows_.find_ending(last_word);
        warn(unknown.origin(), prefix + key, unknown.name(), meant);
    }

    void warn_of_section(const Setting& section, const RowCursor& rows) {
        const bool has_switch = !rows["enabled"].empty();
        warn(section.origin(), section.path(), fmt::format("{} that takes a value", section.name()),
             has_switch ? std::optional{section["enabled"].path()} : std::nullopt);
    }

    void warn(std::string_view origin, std::string_view key, std::string_view word,
              const std::optional<std::string>& meant) {
        warnings_.push_back(placed(origin, key) + " changes nothing" +
                            (meant ? fmt::format("; did you mean {}?", *meant)
                                   : fmt::format(": there is no section or setting {}", word)));
    }

    const Setting& root_;
    const RowCursor all_rows_;
    std::vector<std::string> warnings_, unsupported_;
};

}  // namespace

void Schema::add(SettingRows rows, const std::string& under) {
    for (const SettingRow& row : rows) {
        const std::string path =
            fmt::format("{}{}{}", under, under.empty() || row.path.empty() ? "" : ".", row.path);
        if (!path.empty()) entries_.push_back({path, &row});
        add({row.form.first_row, row.form.row_count}, path);
    }
}

std::vector<std::string> Schema::check(const Setting& root) const {
    return SettingsPass{*this, root}.run();
}

}  // namespace hornbill
