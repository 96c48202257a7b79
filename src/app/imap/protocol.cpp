#include "app/imap/protocol.h"

#include "app/common/message.h"
#include "app/common/openings.h"

namespace hornbill::imap {
namespace {

// A command starts with a tag of the client's choice.
Recognition asks_for_capabilities(Bytes bytes) {
    constexpr std::size_t longest_tag = 6;
    const Bytes tag = cut(first(bytes, longest_tag + 1), ' ').before;
    if (tag.size() > longest_tag || !std::ranges::all_of(tag, is_printable)) return Recognition::no;
    return opens_with(after(bytes, tag.size()), {" CAPABILITY"});
}

Recognition recognise(const Sample& sample) {
    const Recognition as_server = opens_with(sample.bytes, {"* OK ", "* NO ", "* BAD ", "* LIST ",
                                                            "* ESEARCH ", "* STATUS ", "* FLAGS "});
    // `* CAPABILITY` is the server's answer.
    const bool is_untagged = sample.bytes.starts_with('*');
    return by_role(sample, is_untagged ? Recognition::no : asks_for_capabilities(sample.bytes),
                   as_server);
}

}  // namespace

constinit const Protocol protocol{
    .name = "imap",
    .over_tcp = true,
    .usual_port = 143,
    .recognise = recognise,
    .stages = {request_stages, response_stages},
};

}  // namespace hornbill::imap
