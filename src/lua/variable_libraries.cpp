// suricata.flowvar, .flowint, .bytevar and .dataset: the state that scripts share with rules. Each
// of their objects holds only a name.
#ifdef HAVE_LUA

#include <algorithm>
#include <array>

#include "base/text.h"
#include "lua/libraries.h"

namespace hornbill::lua {
namespace {

using VariableKind = VariableName::Kind;

RuleHost& host_of(lua_State* state) {
    RuleHost* host = Machine::of(state).environment.host;
    if (host == nullptr) throw Error{"only the script of a rule can do this"};
    return *host;
}

// Pushes an object that has the name at this index.
int push_named(lua_State* state, const char* kind, Functions methods, int name) {
    push_object(state, kind, methods);
    lua_pushvalue(state, name);
    lua_setiuservalue(state, -2, 1);
    return 1;
}

// Of the object whose method is called.
Bytes own_name(lua_State* state, const char* kind) {
    luaL_checkudata(state, 1, kind);
    if (lua_getiuservalue(state, 1, 1) != LUA_TSTRING) throw Missing{"it has no name yet"};
    return bytes_at(state, -1);
}

// A string and its length, which are two arguments.
Bytes counted_bytes(lua_State* state) {
    const lua_Number size = luaL_checknumber(state, 3);
    const Bytes bytes = bytes_at(state, 2);
    if (!(size >= 0)) throw Error{"the length must not be negative"};
    return first(bytes, static_cast<std::size_t>(std::min(size, as_float(bytes.size()))));
}

constexpr const char* object_kind(VariableKind kind) {
    return kind == VariableKind::flow_text ? "suricata.flowvar" : "suricata.flowint";
}

// By its text, since an output's script knows nothing of the rules.
const FlowVariables::Variable* find_variable(lua_State* state, VariableKind kind) {
    const Bytes name = own_name(state, object_kind(kind));
    for (const auto& variable : present(scene_of(state).variables, "flow is NULL"))
        if (variable.name->kind == kind && variable.name->text == name) return &variable;
    return nullptr;
}

FlowVariables::Variable& variable_to_set(lua_State* state, VariableKind kind) {
    const VariableName& name = host_of(state).variable(kind, own_name(state, object_kind(kind)));
    const PacketContext* context = scene_of(state).context;
    if (context == nullptr || context->variables == nullptr) throw Error{"there is no flow"};
    return context->variables->set(&name);
}

int text_value(lua_State* state) {
    const auto* variable = find_variable(state, VariableKind::flow_text);
    return variable != nullptr ? results(state, variable->text.view())
                               : results(state, std::nullopt);
}

int set_text(lua_State* state) {
    const Bytes value = first(counted_bytes(state), UINT16_MAX);
    variable_to_set(state, VariableKind::flow_text).text.assign(value);
    return 0;
}

int integer_value(lua_State* state) {
    const auto* variable = find_variable(state, VariableKind::flow_integer);
    return variable != nullptr ? results(state, as_float(variable->number))
                               : results(state, std::nullopt);
}

int set_integer(lua_State* state) {
    const lua_Integer value = luaL_checkinteger(state, 2);
    if (value < 0 || value > UINT32_MAX)
        throw Error{"{} is out of range: a flowint is from 0 to {}", value, UINT32_MAX};
    variable_to_set(state, VariableKind::flow_integer).number = static_cast<std::uint32_t>(value);
    return 0;
}

template <std::int64_t step>
int step_integer(lua_State* state) {
    std::uint64_t& number = variable_to_set(state, VariableKind::flow_integer).number;
    number = static_cast<std::uint64_t>(
        std::clamp<std::int64_t>(static_cast<std::int64_t>(number) + step, 0, UINT32_MAX));
    return results(state, as_float(number));
}

constexpr auto text_methods = std::to_array<luaL_Reg>({{"value", text_value}, {"set", set_text}});
constexpr auto integer_methods = std::to_array<luaL_Reg>({
    {"value", integer_value},
    {"set", set_integer},
    {"incr", step_integer<1>},
    {"decr", step_integer<-1>},
});

template <VariableKind kind, const auto& methods>
int get_variable(lua_State* state) {
    const Bytes name = bytes_at(state, 1);
    if (RuleHost* host = Machine::of(state).environment.host) host->variable(kind, name);
    return push_named(state, object_kind(kind), methods, 1);
}

template <VariableKind kind, const auto& methods>
int register_variable(lua_State* state) {
    host_of(state).declare_variable(kind, bytes_at(state, 1));
    return get_variable<kind, methods>(state);
}

template <VariableKind kind, const auto& methods>
constexpr auto variable_functions = std::to_array<luaL_Reg>(
    {{"register", register_variable<kind, methods>}, {"get", get_variable<kind, methods>}});

constexpr const char* byte_variable_kind = "suricata.bytevar";

int byte_variable_value(lua_State* state) {
    const std::size_t slot = host_of(state).byte_variable(own_name(state, byte_variable_kind));
    const std::span<const std::uint64_t> values = scene_of(state).byte_variables;
    if (slot >= values.size()) throw Missing{"no rule is being matched"};
    return results(state, values[slot]);
}

constexpr std::array byte_variable_methods{luaL_Reg{"value", byte_variable_value}};
constexpr auto byte_variable_functions = std::to_array<luaL_Reg>({
    {"map",
     [](lua_State* state) {
         host_of(state).map_byte_variable(bytes_at(state, -1));
         return 0;
     }},
    {"get",
     [](lua_State* state) {
         host_of(state).byte_variable(bytes_at(state, 1));
         return push_named(state, byte_variable_kind, byte_variable_methods, 1);
     }},
});

constexpr const char* set_kind = "suricata.dataset";

int new_set(lua_State* state);

int open_set(lua_State* state) {
    luaL_checkudata(state, 1, set_kind);
    if (!host_of(state).open_set(bytes_at(state, 2))) throw Missing{"dataset not found"};
    lua_pushvalue(state, 2);
    lua_setiuservalue(state, 1, 1);
    return 0;
}

int add_to_set(lua_State* state) {
    if (lua_isstring(state, 2) == 0) throw Missing{"1st arg is not a string"};
    if (lua_isnumber(state, 3) == 0) throw Missing{"2nd arg is not a number"};
    const Bytes value = counted_bytes(state);
    const auto addition = host_of(state).add_to_set(own_name(state, set_kind), value);
    return results(state, as_float(static_cast<int>(addition)));
}

constexpr auto set_methods =
    std::to_array<luaL_Reg>({{"new", new_set}, {"get", open_set}, {"add", add_to_set}});

int new_set(lua_State* state) { return push_object(state, set_kind, set_methods); }

constexpr auto variable_table = std::to_array<Library>({
    {"flowvar", variable_functions<VariableKind::flow_text, text_methods>},
    {"flowint", variable_functions<VariableKind::flow_integer, integer_methods>},
    {"bytevar", byte_variable_functions},
    {"dataset", set_methods},
});

}  // namespace

constinit const std::span<const Library> variable_libraries = variable_table;

}  // namespace hornbill::lua

#endif
