// The functions that a script defines: what each is given, and what is made of its answer.
#include "lua/script.h"

#ifdef HAVE_LUA

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "lua/libraries.h"

namespace hornbill::lua {
namespace {

constexpr std::size_t largest_script = std::size_t{16} << 20U;

Need need_at_top(lua_State* state) {
    lua_pushvalue(state, -2);  // a number must stay one for `lua_next`
    Need need{lua_isstring(state, -1) != 0 ? lua_tostring(state, -1) : "",
              {},
              lua_toboolean(state, -2) != 0};
    lua_pop(state, 1);
    if (lua_isstring(state, -1) != 0) need.texts.emplace_back(bytes_at(state, -1));
    if (!lua_istable(state, -1)) return need;
    for (lua_pushnil(state); lua_next(state, -2) != 0; lua_pop(state, 1))
        if (lua_isstring(state, -1) != 0) need.texts.emplace_back(bytes_at(state, -1));
    return need;
}

void add_piece(lua_State* state, const LogArguments::Piece& piece) {
    lua_newtable(state);
    set_field(state, "data", piece.data);
    set_field(state, "open", piece.opens);
    set_field(state, "close", piece.closes);
    set_field(state, "to_server", piece.direction == Direction::to_server);
    set_field(state, "to_client", piece.direction == Direction::to_client);
    lua_setfield(state, -2, "stream");
}

void add_counters(lua_State* state, const Stats& stats, const Stats& previous) {
    for (lua_Integer place = 0; const Stats::Entry& entry : stats.entries()) {
        lua_newtable(state);
        set_field(state, "name", entry.name);
        set_field(state, "tmname", "Total");
        set_field(state, "value", entry.value);
        set_field(state, "pvalue", previous.named(entry.name));
        lua_rawseti(state, -2, ++place);
    }
}

class LoadedScript final : public Script {
public:
    LoadedScript(const std::string& path, Environment environment, const SourceReader& read)
        : source_{read(path, largest_script)}, machine_{path, std::move(environment)} {
        if (source_.starts_with('#')) source_.insert(0, "--");
        machine_.run({}, open_libraries);
        machine_.run({}, [&](lua_State* state) { foresee_needs(state, source_); });
        machine_.settle();
        machine_.run({}, [&](lua_State* state) {
            // Only text: Lua does not verify compiled code, which could leave the sandbox.
            const int status =
                luaL_loadbufferx(state, source_.data(), source_.size(), ('@' + path).c_str(), "t");
            if (status != LUA_OK) lua_error(state);
            lua_call(state, 0, 0);
        });
    }

    bool has_function(const char* name) override {
        bool found = false;
        machine_.run(
            {}, [&](lua_State* state) { found = lua_getglobal(state, name) == LUA_TFUNCTION; });
        return found;
    }

    std::vector<Need> init() override {
        std::optional<std::vector<Need>> needs;
        machine_.run({}, [&](lua_State* state) {
            push_function(state, "init");
            lua_pushlightuserdata(state, this);  // stands for the rule, in `bytevar.map`
            lua_call(state, 1, 1);
            if (!lua_istable(state, -1)) return;
            needs.emplace();
            for (lua_pushnil(state); lua_next(state, -2) != 0; lua_pop(state, 1))
                needs->push_back(need_at_top(state));
        });
        if (!needs) throw Error{"{}: init must return a table", machine_.path};
        std::ranges::sort(*needs, {}, &Need::key);
        return *needs;
    }

    void call(const char* name) override {
        machine_.run({}, [&](lua_State* state) {
            push_function(state, name);
            lua_call(state, 0, 0);
        });
    }

    void finish_loading() override { machine_.settle(); }

    bool match(const Scene& scene) override {
        bool matched = false;
        machine_.run(scene, [&](lua_State* state) {
            push_function(state, "match");
            lua_newtable(state);
            lua_call(state, 1, 1);
            matched = lua_type(state, -1) == LUA_TNUMBER && lua_tointeger(state, -1) == 1;
        });
        return matched;
    }

    bool transform(Bytes in, std::span<const std::string> arguments, ByteBuffer& out) override {
        bool has_result = false;
        const auto work = [&](lua_State* state) {
            push_function(state, "transform");
            push(state, in);
            lua_newtable(state);
            for (lua_Integer place = 0; const std::string& argument : arguments) {
                push(state, argument);
                lua_rawseti(state, -2, ++place);
            }
            lua_call(state, 2, 2);
            const Bytes result = transformed_bytes(state);
            has_result = !result.empty();
            out.append(result);
        };
        machine_.run({}, work, in.size());
        return has_result;
    }

    void log(const Scene& scene, const LogArguments& arguments) override {
        machine_.run(scene, [&](lua_State* state) {
            push_function(state, "log");
            lua_newtable(state);
            if (arguments.transaction) set_field(state, "tx_id", as_float(*arguments.transaction));
            if (arguments.piece) add_piece(state, *arguments.piece);
            if (arguments.stats != nullptr)
                add_counters(state, *arguments.stats, *arguments.previous_stats);
            lua_call(state, 1, 0);
        });
    }

    bool mentions(std::string_view text) const override {
        return source_.find(text) != std::string::npos;
    }
    const std::set<std::string>& buffers_needed() const override { return machine_.buffers_needed; }

private:
    // From the string and the length at the top.
    Bytes transformed_bytes(lua_State* state) {
        if (lua_toboolean(state, -2) == 0) return {};
        const auto fail = [&](std::string_view fault) {
            machine_.fail(state, Failure::Kind::other,
                          fmt::format("{}: transform returns {}", machine_.path, fault));
        };
        if (lua_isstring(state, -2) == 0) fail("no string");
        const Bytes bytes = bytes_at(state, -2);
        int is_integer = 0;
        const lua_Integer size = lua_tointegerx(state, -1, &is_integer);
        if (is_integer == 0) fail("no length after its string");
        if (size < 0 || size > std::ssize(bytes))
            fail(fmt::format("the length {} for a string of {} bytes", size, bytes.size()));
        return first(bytes, static_cast<std::size_t>(size));
    }

    void push_function(lua_State* state, const char* name) {
        if (lua_getglobal(state, name) != LUA_TFUNCTION)
            machine_.fail(state, Failure::Kind::other,
                          fmt::format("{}: there is no function {}", machine_.path, name));
    }

    std::string source_;
    Machine machine_;
};

}  // namespace

std::unique_ptr<Script> load_script(const std::string& path, Environment environment,
                                    const SourceReader& read) {
    return std::make_unique<LoadedScript>(path, std::move(environment), read);
}

}  // namespace hornbill::lua

#else

namespace hornbill::lua {

// NOLINTNEXTLINE(performance-unnecessary-value-param)
std::unique_ptr<Script> load_script(const std::string& path, Environment /*environment*/,
                                    const SourceReader& /*read*/) {
    throw Error{"{} cannot be run: this Hornbill was built without Lua", path};
}

}  // namespace hornbill::lua

#endif
