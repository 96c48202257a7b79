// What a protocol offers to Lua scripts, beyond the buffers and the record that all can read.
#pragma once

#include <span>
#include <string_view>

#include "codec/json.h"
#include "protocol/keyword.h"

namespace hornbill {

// `suricata.NAME`. Its source is Lua that gives Suricata's names to the buffers and the fields of
// the record; see doc/lua.md. A library that several protocols share has a source in one of them.
struct ScriptLibrary {
    std::string_view name;
    std::string_view source{};
};

// A key with which a rule's `init` asks to be called for transactions that have come so far.
struct ScriptNeed {
    std::string_view name;
    Readiness ready;
};

// JSON has no bytes, so a script's details have them as an object with only this key.
inline constexpr const char* key_of_bytes = "$hex";

inline void write_for_script(JsonWriter& json, Bytes bytes) {
    json.open();
    json.hex(key_of_bytes, bytes);
    json.close();
}

struct ScriptSupport {
    std::span<const ScriptLibrary> libraries{};
    std::span<const ScriptNeed> needs{};
    // Writes, as members of an object, what is in neither a buffer nor the record. Optional.
    void (*describe_details)(JsonWriter&, const Transaction&) = nullptr;
    // A script that is called for a packet gets the newest transaction.
    bool shows_newest = false;
};

}  // namespace hornbill
