// suricata.base64, .hashlib, .log, .config and .util: those that do not look at the traffic.
#ifdef HAVE_LUA

#include <array>
#include <memory>
#include <type_traits>

#include "base/encoding.h"
#include "base/text.h"
#include "codec/base64.h"
#include "codec/digests.h"
#include "lua/libraries.h"

namespace hornbill::lua {
namespace {

ByteBuffer& empty_scratch(lua_State* state) {
    ByteBuffer& scratch = Machine::of(state).scratch;
    scratch.clear();
    return scratch;
}

enum class Padding : std::uint8_t { required, forbidden, optional };

Bytes without_padding(Bytes text) { return first(text, text.find_last_not_of('=') + 1); }

template <bool pads>
int encode(lua_State* state) {
    ByteBuffer& text = empty_scratch(state);
    append_base64(text, bytes_at(state, 1));
    return results(state, pads ? text.view() : without_padding(text.view()));
}

template <Base64Mode mode>
int decode_leniently(lua_State* state) {
    ByteBuffer& bytes = empty_scratch(state);
    const Bytes text = bytes_at(state, 1);
    append_lenient_base64(bytes, text, mode);
    if (bytes.empty() && !text.empty()) throw Error{"base64 decoding failed"};
    return results(state, bytes.view());
}

// Only the canonical encoding of some bytes is taken (RFC 4648, section 3.5).
template <Padding padding>
int decode_strictly(lua_State* state) {
    const Bytes text = bytes_at(state, 1);
    decode_leniently<Base64Mode::rfc4648>(state);
    ByteBuffer& canonical = empty_scratch(state);
    append_base64(canonical, bytes_at(state, -1));
    const Bytes longest =
        padding == Padding::forbidden ? without_padding(canonical.view()) : canonical.view();
    const Bytes shortest = padding == Padding::required ? longest : without_padding(longest);
    if (!text.starts_with(shortest) || !longest.starts_with(text))
        throw Error{"base64 decoding failed"};
    return 1;
}

constexpr auto base64_functions = std::to_array<luaL_Reg>({
    {"encode", encode<true>},
    {"encode_nopad", encode<false>},
    {"decode", decode_strictly<Padding::required>},
    {"decode_nopad", decode_strictly<Padding::forbidden>},
    {"decode_padopt", decode_strictly<Padding::optional>},
    {"decode_rfc2045", decode_leniently<Base64Mode::rfc2045>},
    {"decode_rfc4648", decode_leniently<Base64Mode::rfc4648>},
});

constexpr DigestKinds only_md5{.md5 = true}, only_sha1{.sha1 = true}, only_sha256{.sha256 = true};

template <bool in_hex>
int push_digest(lua_State* state, Digests digests) {
    digests.finish();
    ByteBuffer& out = empty_scratch(state);
    const auto append = [&](const auto& digest) {
        if (digest) in_hex ? append_hex(out, digest->view()) : out.append(digest->view());
    };
    append(digests.md5);
    append(digests.sha1);
    append(digests.sha256);
    return results(state, out.view());
}

template <const DigestKinds& kinds, bool in_hex>
int digest_at_once(lua_State* state) {
    Digests digests{kinds};
    digests.add(bytes_at(state, 1));
    return push_digest<in_hex>(state, digests);
}

Digests& own_digests(lua_State* state) {
    return *static_cast<Digests*>(lua_touserdata(state, own_value));
}

// The guide calls these with a dot, and Suricata needs a colon.
constexpr auto hasher_methods = std::to_array<luaL_Reg>({
    {"update",
     [](lua_State* state) {
         own_digests(state).add(bytes_at(state, lua_istable(state, 1) ? 2 : 1));
         return 0;
     }},
    {"finalize", [](lua_State* s) { return push_digest<false>(s, own_digests(s)); }},
    {"finalize_to_hex", [](lua_State* s) { return push_digest<true>(s, own_digests(s)); }},
});

template <const DigestKinds& kinds>
int new_hasher(lua_State* state) {
    static_assert(std::is_trivially_destructible_v<Digests>);
    lua_newtable(state);
    std::construct_at(static_cast<Digests*>(lua_newuserdatauv(state, sizeof(Digests), 0)), kinds);
    set_functions(state, hasher_methods, true);
    return 1;
}

// `hex_digest` is the guide's spelling, and `hexdigest` Suricata's.
constexpr auto hash_functions = std::to_array<luaL_Reg>({
    {"md5", new_hasher<only_md5>},
    {"md5_digest", digest_at_once<only_md5, false>},
    {"md5_hexdigest", digest_at_once<only_md5, true>},
    {"md5_hex_digest", digest_at_once<only_md5, true>},
    {"sha1", new_hasher<only_sha1>},
    {"sha1_digest", digest_at_once<only_sha1, false>},
    {"sha1_hexdigest", digest_at_once<only_sha1, true>},
    {"sha1_hex_digest", digest_at_once<only_sha1, true>},
    {"sha256", new_hasher<only_sha256>},
    {"sha256_digest", digest_at_once<only_sha256, false>},
    {"sha256_hexdigest", digest_at_once<only_sha256, true>},
    {"sha256_hex_digest", digest_at_once<only_sha256, true>},
});

template <Severity severity>
int say(lua_State* state) {
    const Bytes text = bytes_at(state, 1);
    luaL_where(state, 1);
    if (Messages* messages = Machine::of(state).environment.messages)
        messages->say(severity, fmt::format("{}{}", bytes_at(state, -1), text));
    return 0;
}

constexpr auto log_functions = std::to_array<luaL_Reg>({
    {"error", say<Severity::error>},
    {"warning", say<Severity::warning>},
    {"notice", say<Severity::notice>},
    {"info", say<Severity::info>},
    {"perf", say<Severity::debug>},
    {"config", say<Severity::debug>},
    {"debug", say<Severity::debug>},
});

constexpr auto config_functions = std::to_array<luaL_Reg>({
    {"log_path", [](lua_State* s) { return results(s, Machine::of(s).environment.log_directory); }},
});

// A script is called as if there were one worker, and must not be able to tell otherwise.
int thread_info(lua_State* state) {
    lua_newtable(state);
    set_field(state, "id", 1);
    set_field(state, "name", "W#01");
    set_field(state, "group_name", "Detect");
    return 1;
}

constexpr std::array util_functions{luaL_Reg{"thread_info", thread_info}};

constexpr auto tool_table = std::to_array<Library>({
    {"base64", base64_functions},
    {"hashlib", hash_functions},
    {"hashing", hash_functions},
    {"log", log_functions},
    {"config", config_functions},
    {"util", util_functions},
});

}  // namespace

constinit const std::span<const Library> tool_libraries = tool_table;

}  // namespace hornbill::lua

#endif
