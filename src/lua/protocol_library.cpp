// The library of any protocol: its transactions, read through its sticky buffers and its record.
#ifdef HAVE_LUA

#include <jansson.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/encoding.h"
#include "lua/libraries.h"

namespace hornbill::lua {
namespace {

const ScriptLibrary* library_in(const Protocol& protocol, std::string_view name) {
    const auto libraries = protocol.scripts.libraries;
    const auto found = std::ranges::find(libraries, name, &ScriptLibrary::name);
    return found == libraries.end() ? nullptr : &*found;
}

bool offers(const Protocol& protocol, std::string_view library) {
    return protocol.name == library || library_in(protocol, library) != nullptr;
}

// What a script is looking at.
struct Subject {
    ProtocolId id;
    const Protocol& protocol;
    const Transaction& transaction;
};

const Protocol* current_protocol(const Machine& machine) {
    const FlowProtocols* of = machine.scene.protocols;
    return of != nullptr && is_protocol(of->current) ? &machine.environment.protocols[of->current]
                                                     : nullptr;
}

const Transaction* current_transaction(const Scene& scene, const Protocol& protocol) {
    if (scene.transaction != nullptr || !protocol.scripts.shows_newest) return scene.transaction;
    const Conversation* conversation =
        scene.context != nullptr ? scene.context->conversation : nullptr;
    return conversation != nullptr && !conversation->transactions.empty()
               ? &conversation->transactions.back()
               : nullptr;
}

Subject subject_of(lua_State* state) {
    constexpr const char* reason = "error: no tx available";
    const Machine& machine = Machine::of(state);
    const Protocol& protocol = present(current_protocol(machine), reason);
    return {machine.scene.protocols->current, protocol,
            present(current_transaction(machine.scene, protocol), reason)};
}

// A buffer in one direction, from the arguments NAME and perhaps DIRECTION.
class BufferReader {
public:
    explicit BufferReader(lua_State* state)
        : subject_{subject_of(state)}, scratch_{Machine::of(state).scratch} {
        static constexpr std::array<const char*, 3> sides{"to_server", "to_client", nullptr};
        const Bytes name = bytes_at(state, 2);
        const auto rows = subject_.protocol.buffers;
        const auto found = std::ranges::find(rows, name, &StickyBuffer::name);
        if (found == rows.end()) throw Error{"{} has no buffer '{}'", subject_.protocol.name, name};
        row_ = &*found;
        const bool is_of_client = row_->ready.to_server != never &&
                                  subject_.transaction.only_direction != Direction::to_client;
        direction_ = luaL_checkoption(state, 3, sides[is_of_client ? 0 : 1], sides.data()) == 0
                         ? Direction::to_server
                         : Direction::to_client;
    }

    std::optional<Window> read(std::size_t index) {
        const Transaction& transaction = subject_.transaction;
        if (transaction.progress[direction_] < row_->ready[direction_] ||
            transaction.only_direction == opposite(direction_))
            return std::nullopt;
        if (index > 0 && row_->shape != StickyBuffer::Shape::multiple) return std::nullopt;
        if (row_->read == nullptr) return kept_of(transaction.content(direction_));
        scratch_.clear();
        const auto bytes = row_->read(transaction, {direction_, index, scratch_});
        return bytes ? std::optional{Window{*bytes}} : std::nullopt;
    }

private:
    static std::optional<Window> kept_of(const Body* body) {
        if (body == nullptr || body->kept().empty()) return std::nullopt;
        return Window{body->kept(), body->size() - body->kept().size()};
    }

    Subject subject_;
    ByteBuffer& scratch_;
    const StickyBuffer* row_;
    Direction direction_;
};

int first_of_buffer(lua_State* state) {
    const std::optional<Window> window = BufferReader{state}.read(0);
    return window ? results(state, window->bytes) : results(state, std::nullopt);
}

int offset_of_buffer(lua_State* state) {
    return results(state, BufferReader{state}.read(0).value_or(Window{}).offset);
}

int all_of_buffer(lua_State* state) {
    BufferReader reader{state};
    lua_newtable(state);
    for (std::size_t index = 0; const auto window = reader.read(index); ++index) {
        push(state, window->bytes);
        lua_rawseti(state, -2, static_cast<lua_Integer>(index) + 1);
    }
    return 1;
}

// It goes as deep as a describer does, and Jansson refuses more than 2,048 levels.
// NOLINTNEXTLINE(misc-no-recursion)
void push_json(lua_State* state, json_t* value) {
    luaL_checkstack(state, 3, nullptr);
    if (const char* digits = json_string_value(json_object_get(value, key_of_bytes))) {
        push(state, decode_hex(digits));
    } else if (json_is_object(value)) {
        lua_createtable(state, 0, static_cast<int>(json_object_size(value)));
        for (void* at = json_object_iter(value); at != nullptr;
             at = json_object_iter_next(value, at)) {
            push_json(state, json_object_iter_value(at));
            lua_setfield(state, -2, json_object_iter_key(at));
        }
    } else if (json_is_array(value)) {
        lua_createtable(state, static_cast<int>(json_array_size(value)), 0);
        for (std::size_t index = 0; index < json_array_size(value); ++index) {
            push_json(state, json_array_get(value, index));
            lua_rawseti(state, -2, static_cast<lua_Integer>(index) + 1);
        }
    } else if (json_is_string(value)) {
        push(state, Bytes{json_string_value(value), json_string_length(value)});
    } else if (json_is_integer(value)) {
        push(state, json_integer_value(value));
    } else if (json_is_real(value)) {
        push(state, json_real_value(value));
    } else {
        push(state, json_is_null(value) ? std::nullopt : std::optional{json_is_true(value)});
    }
}

int push_described(lua_State* state, const Describer& describe, const Transaction& transaction) {
    ByteBuffer& text = Machine::of(state).scratch;
    text.clear();
    JsonWriter json{text};
    json.open();
    if (describe) describe(json, transaction);
    json.close_line();
    // A number beyond Lua's integers makes them all floats, and does not cost the record.
    for (const std::size_t flags : {0U, unsigned{JSON_DECODE_INT_AS_REAL}}) {
        const std::unique_ptr<json_t, void (*)(json_t*)> tree{
            json_loadb(text.view().data(), text.size(), flags | JSON_ALLOW_NUL, nullptr),
            json_delete};
        if (!tree) continue;
        push_json(state, tree.get());
        return 1;
    }
    throw Missing{"the record cannot be read"};
}

int record_of(lua_State* state) {
    const auto [id, protocol, transaction] = subject_of(state);
    Describer& describe = Machine::of(state).describers[index_of(id)];
    if (!describe && protocol.make_describer != nullptr) describe = protocol.make_describer({});
    return push_described(state, describe, transaction);
}

int details_of(lua_State* state) {
    const Subject subject = subject_of(state);
    return push_described(state, subject.protocol.scripts.describe_details, subject.transaction);
}

constexpr auto transaction_methods = std::to_array<luaL_Reg>({
    {"buffer", first_of_buffer},
    {"buffers", all_of_buffer},
    {"offset", offset_of_buffer},
    {"record", record_of},
    {"details", details_of},
    {"id", [](lua_State* s) { return results(s, subject_of(s).transaction.id); }},
});

// Its own value is the library's one transaction object, which has the library's name.
int get_transaction(lua_State* state) {
    lua_getiuservalue(state, own_value, 1);
    const Bytes library = bytes_at(state, -1);
    const Machine& machine = Machine::of(state);
    const Protocol* protocol = current_protocol(machine);
    if (protocol == nullptr || !offers(*protocol, library))
        return results(state, std::nullopt, fmt::format("error: protocol not {}", library));
    if (current_transaction(machine.scene, *protocol) == nullptr)
        return results(state, std::nullopt, "error: no tx available");
    lua_pushvalue(state, own_value);
    return 1;
}

void add_need(Machine& machine, std::string_view name) {
    const bool is_late = machine.scene.context != nullptr || machine.scene.flow != nullptr;
    Messages* messages = machine.environment.messages;
    if (machine.buffers_needed.emplace(name).second && is_late && messages != nullptr)
        messages->warning("{}: it is too late to ask for {}; do so while the script loads",
                          machine.path, name);
}

int keep_buffer(lua_State* state) {
    const Bytes name = bytes_at(state, 1);
    Machine& machine = Machine::of(state);
    for (const ProtocolList::Entry& entry : machine.environment.protocols) {
        if (std::ranges::count(entry.protocol->buffers, name, &StickyBuffer::name) == 0) continue;
        add_need(machine, name);
        return 0;
    }
    throw Error{"there is no buffer '{}'", name};
}

constexpr auto protocol_functions =
    std::to_array<luaL_Reg>({{"get_tx", get_transaction}, {"keep", keep_buffer}});

// The source is called with the library and the methods, which are at the top, and adds to them.
void run_source(lua_State* state, const ScriptLibrary& library) {
    const std::string name = fmt::format("=suricata.{}", library.name);
    if (luaL_loadbufferx(state, library.source.data(), library.source.size(), name.c_str(), "t") !=
        LUA_OK)
        lua_error(state);
    push_first_globals(state);
    lua_setupvalue(state, -2, 1);
    lua_pushvalue(state, -3);
    lua_pushvalue(state, -3);
    lua_call(state, 2, 0);
}

bool quotes(std::string_view source, std::string_view text) {
    return std::ranges::any_of(std::array{R"("{}")", "'{}'", "[[{}]]"}, [&](const char* form) {
        return source.find(fmt::format(fmt::runtime(form), text)) != std::string_view::npos;
    });
}

// Returns whether the source names it.
bool foresee_library(lua_State* state, std::string_view source, std::string_view library) {
    const std::string name = fmt::format("suricata.{}", library);
    if (!quotes(source, name)) return false;
    lua_getglobal(state, "require");
    push(state, name);
    lua_call(state, 1, 1);
    for (lua_pushnil(state); lua_next(state, -2) != 0; lua_pop(state, 1)) {
        const Bytes function = bytes_at(state, -2);
        if (!function.starts_with("enable_") || source.find(function) == std::string_view::npos)
            continue;
        lua_pushvalue(state, -1);
        lua_call(state, 0, 0);
    }
    lua_pop(state, 1);
    return true;
}

}  // namespace

void foresee_needs(lua_State* state, std::string_view source) {
    Machine& machine = Machine::of(state);
    for (const ProtocolList::Entry& entry : machine.environment.protocols) {
        const Protocol& protocol = *entry.protocol;
        bool is_used = foresee_library(state, source, protocol.name);
        for (const ScriptLibrary& library : protocol.scripts.libraries)
            is_used = foresee_library(state, source, library.name) || is_used;
        for (const StickyBuffer& row : protocol.buffers)
            if (is_used && quotes(source, row.name)) add_need(machine, row.name);
    }
}

bool push_protocol_library(lua_State* state, std::string_view name) {
    const ProtocolList& protocols = Machine::of(state).environment.protocols;
    if (std::ranges::none_of(protocols,
                             [&](const auto& entry) { return offers(*entry.protocol, name); }))
        return false;
    lua_newtable(state);
    const std::string kind = fmt::format("suricata.{}", name);
    push_object(state, kind.c_str(), transaction_methods);
    push(state, name);
    lua_setiuservalue(state, -2, 1);
    luaL_getmetafield(state, -1, "__index");
    lua_insert(state, -3);
    set_functions(state, protocol_functions, true);
    lua_insert(state, -2);
    for (const ProtocolList::Entry& entry : protocols) {
        const ScriptLibrary* library = library_in(*entry.protocol, name);
        if (library == nullptr) continue;
        add_need(Machine::of(state), fmt::format("{}.scripts", entry.protocol->name));
        run_source(state, *library);
    }
    lua_pop(state, 1);
    return true;
}

}  // namespace hornbill::lua

#endif
