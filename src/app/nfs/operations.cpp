#include "app/nfs/operations.h"

#include <algorithm>
#include <array>

namespace hornbill::nfs {
namespace {

template <std::size_t count>
void words(Xdr& in) {
    in.fixed(4 * count);
}

void opaque(Xdr& in) { in.opaque(); }

template <Skip... parts>
void all(Xdr& in) {
    (parts(in), ...);
}

template <Skip item>
void array(Xdr& in) {
    for (std::uint32_t left = in.word(); left > 0 && !in.failed(); --left) item(in);
}

template <Skip item>
void chain(Xdr& in) {
    while (in.flag()) item(in);
}

// A union whose arms are for the values 0, 1, and so on. Any other value has nothing after it.
template <Skip... arms>
void one_of(Xdr& in) {
    constexpr std::array<Skip, sizeof...(arms)> by_value{arms...};
    if (const std::uint32_t value = in.word(); value < by_value.size()) by_value[value](in);
}

constexpr Skip none = words<0>;
constexpr Skip word = words<1>;
constexpr Skip hyper = words<2>;
constexpr Skip verifier = words<2>;
constexpr Skip range = words<4>;  // an offset and a length
constexpr Skip state_id = words<4>;
constexpr Skip session_id = words<4>;
constexpr Skip device_id = words<4>;
constexpr Skip change_info = words<5>;
constexpr Skip bitmap = array<word>;
constexpr Skip attributes = all<bitmap, opaque>;
constexpr Skip owner = all<hyper, opaque>;
constexpr Skip access_entry = all<words<3>, opaque>;

template <Skip item>
constexpr Skip maybe = one_of<none, item>;

// A block or character device has two numbers, and a link its text.
constexpr Skip created_type = one_of<none, none, none, words<2>, words<2>, opaque>;
constexpr Skip open_how =
    maybe<one_of<attributes, attributes, verifier, all<verifier, attributes>>>;
constexpr Skip delegation = one_of<none, all<state_id, word, access_entry>,
                                   all<state_id, words<4>, access_entry>, one_of<none, word, word>>;
constexpr Skip locker = one_of<all<state_id, word>, all<word, state_id, word, owner>>;
// Only RPCSEC_GSS has more.
constexpr Skip flavors = array<one_of<none, none, none, none, none, none, all<opaque, words<2>>>>;
constexpr Skip directory = all<verifier, chain<all<hyper, opaque, attributes>>, word>;

// RFC 7531, 5662, 7863 and 8276.
constexpr auto layouts = std::to_array<Layout>({
    {3, word, words<2>},                             // ACCESS
    {4, all<word, state_id>, state_id},              // CLOSE
    {5, all<hyper, word>, verifier},                 // COMMIT
    {6, created_type, all<change_info, bitmap>},     // CREATE
    {7, hyper, none},                                // DELEGPURGE
    {8, state_id, none},                             // DELEGRETURN
    {9, bitmap, attributes},                         // GETATTR
    {10, none, opaque},                              // GETFH
    {11, opaque, change_info},                       // LINK
    {12, all<words<2>, range, locker>, state_id},    // LOCK
    {13, all<word, range, owner>, none},             // LOCKT
    {14, all<words<2>, state_id, range>, state_id},  // LOCKU
    {15, opaque, none},                              // LOOKUP
    {16, none, none},                                // LOOKUPP
    {17, attributes, none},                          // NVERIFY
    {18, all<words<3>, owner, open_how>,
     all<state_id, change_info, word, bitmap, delegation>},    // OPEN
    {19, word, none},                                          // OPENATTR
    {20, all<state_id, word>, state_id},                       // OPEN_CONFIRM
    {21, all<state_id, words<3>>, state_id},                   // OPEN_DOWNGRADE
    {22, opaque, none},                                        // PUTFH
    {23, none, none},                                          // PUTPUBFH
    {24, none, none},                                          // PUTROOTFH
    {25, all<state_id, hyper, word>, all<word, opaque>},       // READ
    {26, all<hyper, verifier, words<2>, bitmap>, directory},   // READDIR
    {27, none, opaque},                                        // READLINK
    {28, opaque, change_info},                                 // REMOVE
    {29, all<opaque, opaque>, all<change_info, change_info>},  // RENAME
    {30, hyper, none},                                         // RENEW
    {31, none, none},                                          // RESTOREFH
    {32, none, none},                                          // SAVEFH
    {33, opaque, flavors},                                     // SECINFO
    {34, all<state_id, attributes>, bitmap},                   // SETATTR
    {35, all<verifier, opaque, word, opaque, opaque, word>, all<hyper, verifier>},  // SETCLIENTID
    {36, all<hyper, verifier>, none},                                   // SETCLIENTID_CONFIRM
    {37, attributes, none},                                             // VERIFY
    {38, all<state_id, hyper, word, opaque>, all<words<2>, verifier>},  // WRITE
    {39, owner, none},                                                  // RELEASE_LOCKOWNER
    {44, session_id, none},                                             // DESTROY_SESSION
    {45, state_id, none},                                               // FREE_STATEID
    {47, all<device_id, words<2>, bitmap>, all<word, opaque, bitmap>},  // GETDEVICEINFO
    {49, all<range, word, state_id, maybe<hyper>, maybe<words<3>>, word, opaque>,
     maybe<hyper>},  // LAYOUTCOMMIT
    {50, all<words<3>, range, hyper, state_id, word>,
     all<word, state_id, array<all<range, words<2>, opaque>>>},                 // LAYOUTGET
    {51, all<words<3>, maybe<all<range, state_id, opaque>>>, maybe<state_id>},  // LAYOUTRETURN
    {52, word, flavors},                                                        // SECINFO_NO_NAME
    {53, all<session_id, words<4>>, all<session_id, words<5>>},                 // SEQUENCE
    {55, array<state_id>, array<word>},                                         // TEST_STATEID
    {57, hyper, none},                                                          // DESTROY_CLIENTID
    {58, word, none},                                                           // RECLAIM_COMPLETE
    {59, all<state_id, range>, none},                                           // ALLOCATE
    {62, all<state_id, range>, none},                                           // DEALLOCATE
    {69, all<state_id, hyper, word>, all<word, hyper>},                         // SEEK
    {71, all<state_id, state_id, hyper, range>, none},                          // CLONE
    {72, opaque, opaque},                                                       // GETXATTR
    {73, all<word, opaque, opaque>, change_info},                               // SETXATTR
    {74, all<hyper, word>, all<hyper, array<opaque>, word>},                    // LISTXATTRS
    {75, opaque, change_info},                                                  // REMOVEXATTR
});

}  // namespace

const Layout* layout_of(std::uint32_t operation) {
    const auto* found = std::ranges::lower_bound(layouts, operation, {}, &Layout::operation);
    return found != layouts.end() && found->operation == operation ? found : nullptr;
}

void skip_attributes(Xdr& in) { attributes(in); }
void skip_state_id(Xdr& in) { state_id(in); }

}  // namespace hornbill::nfs
