#include "rules/rule_script.h"

#include <array>

#include "rules/rule_builder.h"

namespace hornbill {
namespace {

// By `lua::Failure::Kind`. The first counts failures of every kind.
using FailureCounters = std::array<Counter, 4>;
constexpr FailureCounters failures_of_tests{
    "detect.lua.errors", "detect.lua.blocked_function_errors",
    "detect.lua.instruction_limit_errors", "detect.lua.memory_limit_errors"};
constexpr FailureCounters failures_of_transforms{
    "transform.lua.errors", "transform.lua.blocked_function_errors",
    "transform.lua.instruction_limit_errors", "transform.lua.memory_limit_errors"};

}  // namespace

lua::RuleView view_of(const Rule& rule) {
    constexpr std::array<std::string_view, 5> actions{"pass", "drop", "reject", "alert", "config"};
    const RuleLabel& label = rule.label;
    return {.action = actions[static_cast<std::size_t>(rule.action)],
            .message = label.message,
            .category = label.category,
            .gid = label.gid,
            .sid = label.sid,
            .rev = label.rev,
            .priority = label.priority};
}

RuleScript::RuleScript(RuleBuilder& builder, const std::string& path, Role role)
    : context_{builder.context}, builder_{&builder}, role_{role} {
    const RuleSettings& settings = context_.settings;
    if (!settings.allows_scripts) throw Error{"security.lua.allow-rules forbids scripts in rules"};
    script_ = lua::load_script(path,
                               {.protocols = context_.protocols,
                                .log_directory = context_.run.log_directory,
                                .messages = context_.messages,
                                .host = this,
                                .is_sandboxed = !settings.scripts_are_unrestricted,
                                .most_bytes = settings.script_bytes,
                                .most_instructions = settings.script_instructions},
                               std::bind_front(&FileReader::read, &builder.context.files));
    if (role == Role::test) {
        needs_ = script_->init();
        if (!script_->has_function("match"))
            builder.warn(fmt::format("{} has no function match, so every call will fail", path));
    } else if (!script_->has_function("transform")) {
        throw Error{"{}: there is no function transform", path};
    }
    builder_ = nullptr;
}

void RuleScript::start(const Rule& rule) {
    if (sid_ != 0) return;
    if (script_->has_function("thread_init")) script_->call("thread_init");
    script_->finish_loading();
    claim_sets();
    context_.demand.keywords.insert(script_->buffers_needed().begin(),
                                    script_->buffers_needed().end());
    sid_ = rule.label.sid;
}

// Other rules must know before the first packet which sets they may read only at the gate.
void RuleScript::claim_sets() {
    if (!script_->mentions("suricata.dataset")) return;
    for (const auto& [name, set] : context_.datasets.by_name())
        if (script_->mentions(fmt::format("\"{}\"", name)) ||
            script_->mentions(fmt::format("'{}'", name)))
            open_set(name);
}

template <typename Call>
std::optional<bool> RuleScript::attempt(Toolbox& tools, Call call) {
    tools.wait_for_turn();
    tools_ = &tools;
    try {
        return call();
    } catch (const lua::Failure& failure) {
        report(failure, tools);
        return std::nullopt;
    }
}

void RuleScript::report(const lua::Failure& failure, Toolbox& tools) {
    using enum lua::Failure::Kind;
    const FailureCounters& counters =
        role_ == Role::test ? failures_of_tests : failures_of_transforms;
    tools.count(counters.front());
    if (failure.kind != other) tools.count(counters[static_cast<std::size_t>(failure.kind)]);
    const bool is_limit = failure.kind == instruction_limit || failure.kind == memory_limit;
    tools.count_for_rule(is_limit ? Counter{"unseen.script_limit"} : "unseen.script_error", sid_);
    if (failures_.is_first(failure) && context_.messages != nullptr)
        context_.messages->warning("the script of sid {} has failed: {}", sid_, failure.what());
}

std::optional<bool> RuleScript::match(const ScriptCall& call) {
    lua::Scene scene = lua::Scene::of(call.context, call.transaction);
    scene.rule = view_of(call.rule);
    scene.byte_variables = call.byte_variables;
    return attempt(call.tools, [&] { return script_->match(scene); });
}

bool RuleScript::transform(Bytes in, std::span<const std::string> arguments, ByteBuffer& out,
                           Toolbox& tools) {
    return attempt(tools, [&] { return script_->transform(in, arguments, out); }).value_or(false);
}

void RuleScript::declare_variable(VariableName::Kind kind, std::string_view name) {
    if (tools_ == nullptr) context_.name(kind, name);
}

const VariableName& RuleScript::variable(VariableName::Kind kind, std::string_view name) {
    if (const VariableName* found = context_.find_flow_variable(kind, name)) return *found;
    throw Error{"no rule has the variable '{}', and no init has registered it", name};
}

void RuleScript::map_byte_variable(std::string_view name) {
    if (builder_ == nullptr) throw Error{"a byte variable can be mapped only in init"};
    const Operand operand = builder_->operand(name, 0, 0);
    if (!operand.is_variable) throw Error{"'{}' is not the name of a variable", name};
    byte_variables_.emplace(name, static_cast<std::size_t>(operand.value));
    builder_->rule.shares_variables = true;
}

std::size_t RuleScript::byte_variable(std::string_view name) {
    const auto found = byte_variables_.find(name);
    if (found == byte_variables_.end()) throw Error{"init has not mapped '{}'", name};
    return found->second;
}

bool RuleScript::open_set(std::string_view name) {
    const auto& sets = context_.datasets.by_name();
    const auto found = sets.find(name);
    if (found == sets.end() || found->second->spec.type != DatasetSpec::Type::string) return false;
    Dataset& set = *found->second;
    if (set.written_by_rules) return true;
    if (tools_ != nullptr) throw Error{"get the set '{}' in thread_init", name};
    set.written_by_rules = true;
    return true;
}

RuleScript::Addition RuleScript::add_to_set(std::string_view name, Bytes value) {
    // A reload runs beside the workers, which may be using the same set.
    if (tools_ == nullptr) throw Error{"a set can be added to only in match or transform"};
    switch (context_.datasets.by_name().find(name)->second->insert(value)) {
        case Dataset::Insertion::added: return Addition::added;
        case Dataset::Insertion::not_added: return Addition::was_there;
        default: tools_->count("unseen.dataset_memcap"); return Addition::failed;
    }
}

}  // namespace hornbill
