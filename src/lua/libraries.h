// The libraries that a script can `require`.
#pragma once
#ifdef HAVE_LUA

#include "lua/machine.h"

namespace hornbill::lua {

// `suricata.NAME`
struct Library {
    std::string_view name;
    Functions functions;
};

extern const std::span<const Library> traffic_libraries, variable_libraries, tool_libraries;

// Pushes a protocol's library, or returns false if there is none of this name.
bool push_protocol_library(lua_State* state, std::string_view name);
// Parsers are set up before the first packet, but a script may ask for a library or a buffer at any
// time. So this asks for those that its source names.
void foresee_needs(lua_State* state, std::string_view source);

// Gives a new state Lua's own libraries, as far as it may have them, and `require`.
void open_libraries(lua_State* state);
// Pushes the globals as they were before any was blocked, or changed by the script.
void push_first_globals(lua_State* state);

}  // namespace hornbill::lua

#endif
