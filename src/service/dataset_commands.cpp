// `dataset-*`. Clients tell the replies apart by their words, so those begin as Suricata's do.
#include <jansson.h>

#include "base/error.h"
#include "service/state_commands.h"

namespace hornbill {
namespace {

Dataset& set_named(const Ruleset& rules, const CommandArguments& arguments) {
    const DatasetSpec::Type type = DatasetSpec::type_named(arguments.text("settype"));
    Dataset* set = rules.context().datasets.find(arguments.text("setname"));
    if (set == nullptr || set->spec.type != type) throw Error{"set not found or wrong type"};
    return *set;
}

std::string value_for(const Dataset& set, const CommandArguments& arguments) {
    std::optional<std::string> value = set.decode(arguments.text("datavalue"));
    if (!value) throw Error{"datavalue is not {}", set.encoding()};
    return std::move(*value);
}

// Workers read a set that no rule writes without taking turns, so they are first told to.
void change_set(Service& service, Dataset& set, const std::function<void()>& change) {
    const auto release = [](Dataset* edited) { edited->is_being_edited = false; };
    const std::unique_ptr<Dataset, decltype(release)> guard{&set};
    set.is_being_edited = true;
    if (!set.written_by_rules) service.in_turn([] {});
    service.in_turn(change);
    set.was_edited = true;
}

std::string_view add_to_set(Service& service, Dataset& set, const CommandArguments& arguments,
                            Dataset::Entry entry) {
    const std::string value = value_for(set, arguments);
    Dataset::Insertion outcome{};
    change_set(service, set, [&] { outcome = set.insert(value, std::move(entry)); });
    if (outcome == Dataset::Insertion::full)
        throw Error{"failed to add data: the set is at its memcap of {} bytes", set.spec.memcap};
    return outcome == Dataset::Insertion::added ? "data added" : "data already in set";
}

// Alerts quote it as it is, so it must be whole and on one line.
std::string compact_object(const std::string& text) {
    const ParsedJson json{json_loadb(text.data(), text.size(), 0, nullptr), json_decref};
    if (!json_is_object(json.get())) throw Error{"datajson is not a JSON object"};
    return compact_json(json.get());
}

std::string_view add_value(Service& service, Dataset& set, const CommandArguments& arguments) {
    return add_to_set(service, set, arguments, {0, set.spec.value_key.empty() ? "" : "{}"});
}

std::string_view add_json(Service& service, Dataset& set, const CommandArguments& arguments) {
    return add_to_set(service, set, arguments, {0, compact_object(arguments.text("datajson"))});
}

std::string_view remove_value(Service& service, Dataset& set, const CommandArguments& arguments) {
    const std::string value = value_for(set, arguments);
    bool was_there = false;
    change_set(service, set, [&] { was_there = set.erase(value); });
    if (!was_there) throw Error{"failed to remove data: it is not in the set"};
    return "data removed";
}

std::string_view clear_set(Service& service, Dataset& set, const CommandArguments& /*arguments*/) {
    change_set(service, set, [&] { set.clear(); });
    return "dataset cleared";
}

std::string_view look_up(Service& service, Dataset& set, const CommandArguments& arguments) {
    const std::string value = value_for(set, arguments);
    bool is_there = false;
    service.in_turn([&] { is_there = set.find(value) != nullptr; });
    if (!is_there) throw Error{"item not found in set"};
    return "item found in set";
}

// No worker waits for the disk.
void dump_sets(Service& service, const Ruleset& rules) {
    rules.context().datasets.save([&](const Dataset& set) {
        std::string text;
        service.in_turn([&] { text = set.text(); }, [&] { set.write(text); });
    });
}

}  // namespace

void add_dataset_commands(ControlCommands& commands, Service& service) {
    RuleKeeper& keeper = *service.parts().rules;
    const auto add = [&](const char* name, auto act) {
        commands[name] = [&, act](const CommandArguments& arguments, JsonWriter& json) {
            keeper.between_reloads([&](const Ruleset& rules) {
                json.text(act(service, set_named(rules, arguments), arguments));
            });
        };
    };
    add("dataset-add", add_value);
    add("dataset-add-json", add_json);
    add("dataset-remove", remove_value);
    add("dataset-clear", clear_set);
    add("dataset-lookup", look_up);
    commands["dataset-dump"] = [&](const CommandArguments&, JsonWriter& json) {
        keeper.between_reloads([&](const Ruleset& rules) { dump_sets(service, rules); });
        json.text("datasets dump done");
    };
}

}  // namespace hornbill
