#ifdef HAVE_LUA

#include "lua/machine.h"

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <new>
#include <utility>

namespace hornbill::lua {
namespace {

constexpr int instructions_between_looks = 100;

// Errors from `assert`, from the limits and from within a library do not say where the script was.
int add_place(lua_State* state) {
    const Bytes reason = luaL_tolstring(state, 1, nullptr);
    lua_Debug frame{};
    for (int level = 0; lua_getstack(state, level, &frame) != 0; ++level) {
        lua_getinfo(state, "Sl", &frame);
        if (*frame.source != '@') continue;
        const Bytes file{std::data(frame.short_src)};
        if (!reason.starts_with(file))
            push(state, fmt::format("{}:{}: {}", file, frame.currentline, reason));
        break;
    }
    return 1;
}

int call_guarded(lua_State* state) {
    try {
        return lua_tocfunction(state, lua_upvalueindex(1))(state);
    } catch (const Missing& missing) {
        return results(state, std::nullopt, missing.reason);
    } catch (const std::exception& error) {
        push(state, error.what());
    }
    return lua_error(state);
}

}  // namespace

Machine::Machine(std::string script_path, Environment given)
    : path{std::move(script_path)},
      environment{std::move(given)},
      describers(environment.protocols.size()),
      state_{lua_newstate(allocate, this)} {
    if (state_ == nullptr) throw std::bad_alloc{};
}

Machine::~Machine() { lua_close(state_); }

Machine& Machine::of(lua_State* state) {
    void* machine = nullptr;
    lua_getallocf(state, &machine);
    return *static_cast<Machine*>(machine);
}

// NOLINTBEGIN(*-no-malloc, *-owning-memory): this is the interface that Lua asks for
void* Machine::allocate(void* machine, void* block, std::size_t old_size, std::size_t size) {
    Machine& self = *static_cast<Machine*>(machine);
    const std::uint64_t others = self.bytes_ - (block != nullptr ? old_size : 0);
    if (size == 0) {
        std::free(block);
        self.bytes_ = others;
        return nullptr;
    }
    if (others + size > std::max(self.ceiling_, self.bytes_)) return nullptr;
    void* moved = std::realloc(block, size);
    if (moved != nullptr) self.bytes_ = others + size;
    return moved;
}
// NOLINTEND(*-no-malloc, *-owning-memory)

void Machine::count_instructions(lua_State* state, lua_Debug* /*where*/) {
    Machine& self = of(state);
    self.instructions_ += instructions_between_looks;
    if (self.instructions_ <= self.environment.most_instructions) return;
    // A script that may use `pcall` must not be able to go on.
    lua_sethook(state, count_instructions, LUA_MASKCOUNT, 1);
    self.fail(state, Failure::Kind::instruction_limit,
              "it takes more instructions than security.lua.max-instructions allows");
}

int Machine::fail(lua_State* state, Failure::Kind kind, const std::string& reason) {
    failure_ = kind;
    push(state, reason);
    return lua_error(state);
}

void Machine::settle() {
    lua_gc(state_, LUA_GCCOLLECT);
    ground_ = bytes_;
}

// Each call gets the whole allowance. What earlier calls have kept counts once it is more than one.
void Machine::grant_memory(std::size_t input_size) {
    const std::uint64_t allowance = environment.most_bytes;
    if (allowance == 0 || ground_ == 0) return;
    if (bytes_ > ground_ + allowance) lua_gc(state_, LUA_GCCOLLECT);
    ceiling_ = std::min(bytes_, ground_ + allowance) + allowance + input_size;
}

void Machine::run(const Scene& shown, Job job, void* work, std::size_t input_size) {
    scene = shown;
    failure_ = Failure::Kind::other;
    instructions_ = 0;
    grant_memory(input_size);
    if (environment.most_instructions != 0 && ground_ != 0)
        lua_sethook(state_, count_instructions, LUA_MASKCOUNT, instructions_between_looks);

    std::pair task{job, work};
    const lua_CFunction perform = [](lua_State* state) {
        const auto [function, argument] = *static_cast<decltype(task)*>(lua_touserdata(state, 1));
        lua_settop(state, 0);
        function(state, argument);
        return 0;
    };
    lua_settop(state_, 0);
    lua_pushcfunction(state_, add_place);
    lua_pushcfunction(state_, perform);
    lua_pushlightuserdata(state_, &task);
    const int status = lua_pcall(state_, 1, 0, 1);
    scene = {};
    if (status == LUA_OK) return;
    if (status == LUA_ERRMEM)
        throw Failure{Failure::Kind::memory_limit,
                      path + ": it takes more memory than security.lua.max-bytes allows"};
    const bool is_text = lua_type(state_, -1) == LUA_TSTRING;
    throw Failure{failure_, is_text ? lua_tostring(state_, -1) : path + ": it has failed"};
}

void set_functions(lua_State* state, Functions functions, bool has_upvalue) {
    const int table = lua_absindex(state, has_upvalue ? -2 : -1);
    for (const auto& [name, function] : functions) {
        lua_pushcfunction(state, function);
        if (has_upvalue) lua_pushvalue(state, table + 1);
        lua_pushcclosure(state, call_guarded, has_upvalue ? 2 : 1);
        lua_setfield(state, table, name);
    }
    lua_settop(state, table);
}

int push_library(lua_State* state, Functions functions) {
    lua_newtable(state);
    set_functions(state, functions);
    return 1;
}

int push_object(lua_State* state, const char* kind, Functions methods) {
    lua_newuserdatauv(state, 0, 1);
    if (luaL_newmetatable(state, kind) != 0) {
        push_library(state, methods);
        lua_setfield(state, -2, "__index");
    }
    lua_setmetatable(state, -2);
    return 1;
}

}  // namespace hornbill::lua

#endif
