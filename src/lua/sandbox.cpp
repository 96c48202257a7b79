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

bool has_string_key(lua_State* state) {
    const int top = lua_gettop(state);
    bool found = false;
    for (lua_pushnil(state); !found && lua_next(state, 1) != 0; lua_pop(state, 1))
        found = lua_type(state, -2) == LUA_TSTRING;
    lua_settop(state, top);
    return found;
}

// Pushes a list of the keys of the table at 1.
void push_sorted_keys(lua_State* state) {
    std::vector<std::tuple<int, lua_Number, Bytes, lua_Integer>> keys;
    lua_newtable(state);
    const int unsorted = lua_gettop(state);
    for (lua_pushnil(state); lua_next(state, 1) != 0; lua_pop(state, 1)) {
        const int type = lua_type(state, -2);
        keys.emplace_back(type, type == LUA_TNUMBER ? lua_tonumber(state, -2) : 0,
                          type == LUA_TSTRING ? bytes_at(state, -2) : "", std::ssize(keys) + 1);
        lua_pushvalue(state, -2);
        lua_rawseti(state, unsorted, std::ssize(keys));
    }
    std::ranges::sort(keys);
    lua_newtable(state);
    for (lua_Integer place = 0; const auto& key : keys) {
        lua_rawgeti(state, unsorted, std::get<3>(key));
        lua_rawseti(state, -2, ++place);
    }
    lua_remove(state, unsorted);
}

// The upvalues of `next_in_order`. They only save work: it answers by its arguments, as `next`
// does.
constexpr int sorted_table = lua_upvalueindex(1), sorted_keys = lua_upvalueindex(2),
              latest_place = lua_upvalueindex(3);

// Of the key at 2 among the sorted keys, or 0.
lua_Integer place_of_key(lua_State* state) {
    const auto is_at = [&](lua_Integer place) {
        lua_rawgeti(state, sorted_keys, place);
        const bool is_equal = lua_rawequal(state, -1, 2) != 0;
        lua_pop(state, 1);
        return is_equal;
    };
    if (lua_isnil(state, 2) || lua_rawequal(state, 1, sorted_table) == 0) return 0;
    if (const lua_Integer latest = lua_tointeger(state, latest_place); is_at(latest)) return latest;
    auto place = static_cast<lua_Integer>(lua_rawlen(state, sorted_keys));
    while (place > 0 && !is_at(place)) --place;
    return place;
}

int next_in_order(lua_State* state) {
    luaL_checktype(state, 1, LUA_TTABLE);
    lua_settop(state, 2);
    lua_Integer place = place_of_key(state);
    if (place == 0) {
        push_sorted_keys(state);
        lua_replace(state, sorted_keys);
        lua_copy(state, 1, sorted_table);
        place = place_of_key(state);
        luaL_argcheck(state, place > 0 || lua_isnil(state, 2), 2, "the table has no such key");
    }
    while (lua_rawgeti(state, sorted_keys, ++place) != LUA_TNIL) {
        lua_pushvalue(state, -1);
        if (lua_rawget(state, 1) == LUA_TNIL) {
            lua_pop(state, 2);
            continue;
        }
        lua_pushinteger(state, place);
        lua_replace(state, latest_place);
        return 2;
    }
    return 1;
}

// Lua seeds its hash of strings by the clock, so its own order of them differs in every run.
int repeatable_pairs(lua_State* state) {
    lua_settop(state, 1);
    if (lua_istable(state, 1) && luaL_getmetafield(state, 1, "__pairs") == LUA_TNIL &&
        has_string_key(state)) {
        lua_settop(state, 4);  // its upvalues start as nil
        lua_pushcclosure(state, next_in_order, 3);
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
