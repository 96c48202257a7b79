// `lua` and `luaxform`.
#include <algorithm>

#include "base/text.h"
#include "rules/rule_builder.h"
#include "rules/rule_script.h"
#include "rules/vocabulary.h"

namespace hornbill {
namespace {

std::shared_ptr<RuleScript> load_rule_script(RuleBuilder& builder, std::string_view name,
                                             RuleScript::Role role) {
    if (name.empty()) throw Error{"the script's file is missing"};
    return std::make_shared<RuleScript>(
        builder, builder.context.path_of_list(name, builder.directory), role);
}

// It acts as a hook does, unless the rule has one.
void await_transaction(RuleBuilder& builder, const lua::Need& need) {
    std::vector<Place> places;
    for (const ProtocolList::Entry& entry : builder.context.protocols)
        for (const ScriptNeed& row : entry.protocol->scripts.needs)
            if (row.name == need.key)
                places.push_back({entry.id, row.ready, nullptr,
                                  [](const Transaction&, Direction) { return true; }});
    if (places.empty())
        throw Error{
            "init asks for '{}', which is unknown; a hook in the rule's header, such as "
            "http1:request_line, says when to call the script",
            need.key};
    if (builder.rule.hook) return;
    builder.rule.hook = std::min(places.front().ready.to_server, places.front().ready.to_client);
    builder.add_test(std::move(places));
}

// Returns whether the script is only for packets with a payload.
bool meet_needs(RuleBuilder& builder, const std::vector<lua::Need>& needs) {
    using enum VariableName::Kind;
    bool needs_payload = false;
    for (const lua::Need& need : needs) {
        if (!need.is_true || need.key == "packet" || need.key == "stream" || need.key == "buffer")
            continue;
        if (need.key == "payload") {
            needs_payload = true;
        } else if (need.key == "flowvar" || need.key == "flowint") {
            for (const std::string& name : need.texts)
                builder.context.name(need.key == "flowvar" ? flow_text : flow_integer, name);
        } else {
            await_transaction(builder, need);
        }
    }
    return needs_payload && !builder.rule.hook;
}

void parse_script_test(RuleBuilder& builder, std::string_view text) {
    const QuotedPattern name = quoted_pattern(text, Quotes::optional);
    const auto script = load_rule_script(builder, name.inside, RuleScript::Role::test);
    const bool needs_payload = meet_needs(builder, script->needs());
    builder.traits.tests_more_than_addresses = true;
    builder.scripts().all.push_back(script);
    // A script that fails makes no rule match, not even a negated one.
    builder.scripts().tests.push_back(
        {[script, needs_payload, wanted = !name.negated](const ScriptCall& call) {
             if (needs_payload && call.context.packet.payload.empty()) return false;
             return script->match(call) == wanted;
         },
         builder.origin()});
}

void parse_script_transform(RuleBuilder& builder, std::string_view text) {
    constexpr std::size_t most_arguments = 10;
    const QuotedPattern all = quoted_pattern(text, Quotes::optional);
    if (all.negated) throw Error{"a transform cannot be negated"};
    // As in Suricata, the script gets each argument with the spaces around it.
    const Halves parts = cut(all.inside, ',');
    std::vector<std::string> arguments;
    for (Bytes rest = parts.after; !rest.empty(); rest = cut(rest, ',').after)
        if (const Bytes each = cut(rest, ',').before; !each.empty()) arguments.emplace_back(each);
    if (arguments.size() > most_arguments) {
        builder.warn(fmt::format("only the first {} arguments are passed", most_arguments));
        arguments.resize(most_arguments);
    }

    const std::string key = fmt::format("luaxform:{}:{}", builder.directory, all.inside);
    std::shared_ptr<RuleScript>& script = builder.context.transform_scripts[key];
    if (!script)
        script = load_rule_script(builder, trim(parts.before), RuleScript::Role::transform);
    builder.scripts().all.push_back(script);
    builder.add_transform(
        [script, arguments](Bytes in, ByteBuffer& out, Toolbox& tools) {
            return !in.empty() && script->transform(in, arguments, out, tools);
        },
        key);
}

constexpr auto script_tests = std::to_array<Keyword>({
    {"lua", Argument::required, parse_script_test, "A Lua script's function match returns 1"},
});
constexpr auto script_transforms = std::to_array<Keyword>({
    {"luaxform", Argument::required, parse_script_transform,
     "Keep what a Lua script's function transform returns"},
});

}  // namespace

void add_script_keywords(Vocabulary& vocabulary) {
    vocabulary.add(script_tests, "Scripts");
    vocabulary.add(script_transforms, "Transforms", "transform");
}

}  // namespace hornbill
