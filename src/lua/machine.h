// A Lua state with its limits, and the means of writing functions for it. Lua's C++ build raises
// errors as exceptions, so destructors run on their way.
#pragma once
#ifdef HAVE_LUA

#include <lua.hpp>

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <type_traits>

#include "lua/script.h"

namespace hornbill::lua {

class Machine {
public:
    Machine(std::string script_path, Environment given);
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;
    ~Machine();

    static Machine& of(lua_State* state);

    // All use of the state goes through this, since any of it may run out of memory. What the
    // script is given to read, `input_size`, is not counted against it. Throws a Failure.
    template <typename Work>
    void run(const Scene& shown, Work work, std::size_t input_size = 0) {
        run(
            shown, [](lua_State* state, void* each) { (*static_cast<Work*>(each))(state); },
            static_cast<void*>(&work), input_size);
    }
    // The memory in use becomes the ground from which the limit counts.
    void settle();
    // Raises an error in the script.
    int fail(lua_State* state, Failure::Kind kind, const std::string& reason);

    const std::string path;
    const Environment environment;
    Scene scene;
    std::set<std::string> buffers_needed;
    std::vector<Describer> describers;  // by protocol; each is made when a script first asks
    ByteBuffer scratch;
    TimeFormatter times;

private:
    using Job = void (*)(lua_State*, void*);

    void run(const Scene& shown, Job job, void* work, std::size_t input_size);
    void grant_memory(std::size_t input_size);
    static void* allocate(void* machine, void* block, std::size_t old_size, std::size_t size);
    static void count_instructions(lua_State* state, lua_Debug* where);

    std::uint64_t bytes_ = 0, ground_ = 0, ceiling_ = UINT64_MAX;
    std::uint64_t instructions_ = 0;
    Failure::Kind failure_ = Failure::Kind::other;
    lua_State* state_;
};

// A function throws this to return nil and a reason, as Suricata's do for what is not there.
struct Missing {
    const char* reason;
};

template <typename Part>
const Part& present(const Part* part, const char* reason) {
    if (part == nullptr) throw Missing{reason};
    return *part;
}

inline const Scene& scene_of(lua_State* state) { return Machine::of(state).scene; }

// They may throw `Missing`, or an Error, which becomes an error in the script.
using Functions = std::span<const luaL_Reg>;

// The top of the stack, if `has_upvalue`, is taken off and becomes each function's `own_value`.
void set_functions(lua_State* state, Functions functions, bool has_upvalue = false);
inline constexpr int own_value = lua_upvalueindex(2);

// Pushes a table of them.
int push_library(lua_State* state, Functions functions);
// Pushes an object of this kind. It points at nothing: its methods read the current scene, so a
// script that keeps it is safe.
int push_object(lua_State* state, const char* kind, Functions methods);

inline Bytes bytes_at(lua_State* state, int index) {
    std::size_t size = 0;
    const char* bytes = luaL_checklstring(state, index, &size);
    return {bytes, size};
}

template <typename Value>
void push(lua_State* state, const Value& value) {
    if constexpr (std::is_same_v<Value, std::nullopt_t>) {
        lua_pushnil(state);
    } else if constexpr (requires { value.has_value(); }) {
        value ? push(state, *value) : lua_pushnil(state);
    } else if constexpr (std::is_same_v<Value, bool>) {
        lua_pushboolean(state, value ? 1 : 0);
    } else if constexpr (std::is_integral_v<Value>) {
        lua_pushinteger(state, static_cast<lua_Integer>(value));
    } else if constexpr (std::is_floating_point_v<Value>) {
        lua_pushnumber(state, value);
    } else {
        const Bytes bytes{value};  // NOLINT(*-array-to-pointer-decay)
        lua_pushlstring(state, bytes.data(), bytes.size());
    }
}

// For a function's `return`.
template <typename... Values>
int results(lua_State* state, const Values&... values) {
    (push(state, values), ...);
    return sizeof...(values);
}

// In the table at the top.
template <typename Value>
void set_field(lua_State* state, const char* key, const Value& value) {
    push(state, value);
    lua_setfield(state, -2, key);
}

// Suricata gives some whole numbers as floats, and scripts show that: they print as `5.0`.
template <typename Integer>
double as_float(Integer number) {
    return static_cast<double>(number);
}

}  // namespace hornbill::lua

#endif
