// What a script finds in its globals.
#ifdef HAVE_LUA

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "base/text.h"
#include "lua/libraries.h"

namespace hornbill::lua {
namespace {

constexpr const char* first_globals_key = "hornbill.globals";

// No function of the others reaches beyond the script.
constexpr auto sandbox_libraries = std::to_array<luaL_Reg>({
    {LUA_GNAME, luaopen_base},
    {LUA_TABLIBNAME, luaopen_table},
    {LUA_STRLIBNAME, luaopen_string},
    {LUA_MATHLIBNAME, luaopen_math},
    {LUA_UTF8LIBNAME, luaopen_utf8},
});

constexpr auto allowed_base_functions = std::to_array<std::string_view>(
    {"assert", "error", "ipairs", "next", "pairs", "print", "rawequal", "rawget", "rawlen",
     "rawset", "select", "tonumber", "tostring", "type", "warn"});

int call_blocked(lua_State* state) {
    return Machine::of(state).fail(
        state, Failure::Kind::blocked_function,
        fmt::format("{} is blocked without security.lua.allow-restricted-functions",
                    bytes_at(state, lua_upvalueindex(1))));
}

void block_base_functions(lua_State* state) {
    lua_pushglobaltable(state);
    for (lua_pushnil(state); lua_next(state, -2) != 0; lua_pop(state, 1)) {
        if (!lua_isfunction(state, -1) ||
            std::ranges::count(allowed_base_functions, bytes_at(state, -2)) > 0)
            continue;
        lua_pushvalue(state, -2);
        lua_pushvalue(state, -1);
        lua_pushcclosure(state, call_blocked, 1);
        lua_rawset(state, -5);
    }
    lua_pop(state, 1);
}

void keep_first_globals(lua_State* state) {
    lua_newtable(state);
    lua_pushglobaltable(state);
    for (lua_pushnil(state); lua_next(state, -2) != 0;) {
        lua_pushvalue(state, -2);
        lua_insert(state, -2);
        lua_rawset(state, -5);
    }
    lua_pop(state, 1);
    lua_setfield(state, LUA_REGISTRYINDEX, first_globals_key);
}

// Its upvalues are the keys in order, and how many of them have been given.
int next_in_order(lua_State* state) {
    luaL_checktype(state, 1, LUA_TTABLE);
    lua_Integer given = lua_tointeger(state, lua_upvalueindex(2));
    while (lua_rawgeti(state, lua_upvalueindex(1), ++given) != LUA_TNIL) {
        lua_pushvalue(state, -1);
        if (lua_rawget(state, 1) == LUA_TNIL) {
            lua_pop(state, 2);
            continue;
        }
        lua_pushinteger(state, given);
        lua_replace(state, lua_upvalueindex(2));
        return 2;
    }
    return 1;
}

// Pushes a list of the keys of the table at 1, or nothing if none is a string.
bool push_sorted_keys(lua_State* state) {
    std::vector<std::tuple<int, lua_Number, Bytes, lua_Integer>> keys;
    bool has_string = false;
    for (lua_pushnil(state); !has_string && lua_next(state, 1) != 0; lua_pop(state, 1))
        has_string = lua_type(state, -2) == LUA_TSTRING;
    lua_settop(state, 1);
    if (!has_string) return false;

    lua_newtable(state);
    for (lua_pushnil(state); lua_next(state, 1) != 0; lua_pop(state, 1)) {
        const int type = lua_type(state, -2);
        keys.emplace_back(type, type == LUA_TNUMBER ? lua_tonumber(state, -2) : 0,
                          type == LUA_TSTRING ? bytes_at(state, -2) : "", std::ssize(keys) + 1);
        lua_pushvalue(state, -2);
        lua_rawseti(state, 2, std::ssize(keys));
    }
    std::ranges::sort(keys);
    lua_newtable(state);
    for (lua_Integer place = 0; const auto& key : keys) {
        lua_rawgeti(state, 2, std::get<3>(key));
        lua_rawseti(state, -2, ++place);
    }
    return true;
}

// Lua seeds its hash of strings by the clock, so its own order of them differs in every run.
int repeatable_pairs(lua_State* state) {
    lua_settop(state, 1);
    if (lua_istable(state, 1) && luaL_getmetafield(state, 1, "__pairs") == LUA_TNIL &&
        push_sorted_keys(state)) {
        lua_pushinteger(state, 0);
        lua_pushcclosure(state, next_in_order, 2);
        lua_pushvalue(state, 1);
        lua_pushnil(state);
    } else {
        lua_pushvalue(state, lua_upvalueindex(1));
        lua_pushvalue(state, 1);
        lua_call(state, 1, 3);
    }
    return 3;
}

void make_repeatable(lua_State* state) {
    lua_getglobal(state, "pairs");
    lua_pushcclosure(state, repeatable_pairs, 1);
    lua_setglobal(state, "pairs");
    lua_getglobal(state, LUA_MATHLIBNAME);
    lua_getfield(state, -1, "randomseed");
    lua_pushinteger(state, 0);
    lua_call(state, 1, 0);
    lua_pop(state, 1);
}

bool push_own_library(lua_State* state, Bytes name) {
    if (!consume(name, "suricata.")) return false;
    for (const auto table : {traffic_libraries, variable_libraries, tool_libraries})
        for (const Library& library : table)
            if (library.name == name) return push_library(state, library.functions) > 0;
    return push_protocol_library(state, name);
}

// Its own value is Lua's `require`, or nil in the sandbox.
int require_library(lua_State* state) {
    const Bytes name = bytes_at(state, 1);
    lua_settop(state, 1);
    luaL_getsubtable(state, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (name.starts_with("suricata.") && lua_getfield(state, 2, name.data()) != LUA_TNIL) return 1;
    if (push_own_library(state, name)) {
        lua_pushvalue(state, -1);
        lua_setfield(state, 2, name.data());
        return 1;
    }
    if (lua_isnil(state, own_value)) throw Error{"there is no library '{}'", name};
    lua_pushvalue(state, own_value);
    lua_pushvalue(state, 1);
    lua_call(state, 1, 2);
    return 2;
}

}  // namespace

void open_libraries(lua_State* state) {
    const Environment& environment = Machine::of(state).environment;
    if (environment.is_sandboxed) {
        for (const auto& [name, open] : sandbox_libraries) luaL_requiref(state, name, open, 1);
    } else {
        luaL_openlibs(state);
    }
    // As in Suricata, an output has only the paths that are configured, and a rule the usual ones.
    if (environment.host == nullptr) {
        lua_getglobal(state, LUA_LOADLIBNAME);
        set_field(state, "path", environment.module_path);
        set_field(state, "cpath", environment.c_module_path);
    }
    make_repeatable(state);
    keep_first_globals(state);
    if (environment.is_sandboxed) block_base_functions(state);
    lua_pushglobaltable(state);
    lua_getglobal(state, "require");
    set_functions(state, std::to_array<luaL_Reg>({{"require", require_library}}), true);
}

void push_first_globals(lua_State* state) {
    lua_getfield(state, LUA_REGISTRYINDEX, first_globals_key);
}

}  // namespace hornbill::lua

#endif
