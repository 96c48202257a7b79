#include "app/smb/protocol.h"

#include "app/dcerpc/keywords.h"
#include "app/smb/eve.h"
#include "app/smb/parser.h"
#include "app/smb/settings.h"
#include "app/smb/smb1_block.h"
#include "app/smb/smb2.h"
#include "base/error.h"

namespace hornbill::smb {
namespace {

constexpr std::size_t smallest_message = NetbiosHeader::size + smb1::header_size;
// A NetBIOS session request, or the answer to one, may come before the first message.
constexpr std::size_t longest_preamble = 255;

Recognition recognise_roles(Bytes message, const Sample& sample) {
    if (!sample.midstream) return Recognition::yes;
    const auto by_flag = [&](std::size_t offset, unsigned from_server) {
        const bool is_response = (Cursor{after(message, offset)}.u8() & from_server) != 0;
        return is_response != (sample.direction == Direction::to_client);
    };
    const Format format = format_of(message);
    const bool reversed = format == Format::smb1   ? by_flag(9, 0x80)
                          : format == Format::smb2 ? by_flag(16, 1)
                                                   : sample.ports_reversed;
    return reversed ? Recognition::reversed : Recognition::yes;
}

Recognition recognise(const Sample& sample) {
    const NetbiosHeader netbios{Cursor{sample.bytes}};
    const Bytes message = after(sample.bytes, NetbiosHeader::size);
    const bool is_message = netbios.type == NetbiosHeader::session_message;
    const bool has_format = netbios.has_known_type() && format_of(message) != Format::none;
    if (!sample.likely && !has_format && !(is_message && message.size() < magic_size))
        return Recognition::no;
    if (sample.bytes.size() < smallest_message) return Recognition::undecided;
    if (has_format) return recognise_roles(message, sample);

    if (sample.midstream)
        if (const Bytes found = after(sample.bytes, find_message(sample.bytes)); !found.empty())
            return found.size() < smallest_message
                       ? Recognition::undecided
                       : recognise_roles(after(found, NetbiosHeader::size), sample);
    if (is_message || !netbios.has_known_type() || netbios.length > longest_preamble)
        return Recognition::no;
    const Bytes next = after(message, netbios.length + NetbiosHeader::size);
    if (next.size() < magic_size) return Recognition::undecided;
    return format_of(next) != Format::none ? Recognition::yes : Recognition::no;
}

const dcerpc::Call* call_of(const Transaction& transaction) {
    const auto* details = as_exchange(transaction).as<PipeCall>();
    return details != nullptr ? &details->call : nullptr;
}

template <bool is_pipe>
std::optional<Bytes> read_share(const Transaction& transaction, const BufferRequest& /*request*/) {
    const auto* tree = as_exchange(transaction).as<TreeConnect>();
    if (tree == nullptr || tree->is_pipe != is_pipe) return std::nullopt;
    return tree->share.view();
}

template <ByteBuffer NtlmUser::* field>
std::optional<Bytes> read_ntlm(const Transaction& transaction, const BufferRequest& /*request*/) {
    const auto* setup = as_exchange(transaction).as<SessionSetup>();
    if (setup == nullptr || !setup->ntlm) return std::nullopt;
    return (*setup->ntlm.*field).view();
}

TransactionTest compile_version(std::string_view argument) {
    if (argument != "1" && argument != "2")
        throw Error{"'{}' should be 1, or 2 for SMB 2 and 3", argument};
    return [version = argument == "1" ? 1 : 2](const Transaction& transaction, Direction,
                                               Witness seen) {
        return seen(as_exchange(transaction).header.version) == version;
    };
}

constexpr auto buffers = std::to_array<StickyBuffer>({
    {.name = "smb.share",
     .help = "The path of a tree connect to a share",
     .ready = in_request(message_complete),
     .read = read_share<false>,
     .aliases = {"smb_share"}},
    {.name = "smb.named_pipe",
     .help = "The path of a tree connect to named pipes",
     .ready = in_request(message_complete),
     .read = read_share<true>,
     .aliases = {"smb_named_pipe"}},
    {"smb.ntlmssp_user", "The user that NTLMSSP names in a session setup",
     in_request(message_complete), read_ntlm<&NtlmUser::user>},
    {"smb.ntlmssp_domain", "The domain that NTLMSSP names in a session setup",
     in_request(message_complete), read_ntlm<&NtlmUser::domain>},
    dcerpc::stub_buffer<call_of>,
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"smb.version", "1, or 2 for SMB 2 and 3", dcerpc::from_the_start, compile_version, {}, true},
    dcerpc::interface_keyword<call_of>,
    dcerpc::opnum_keyword<call_of>,
});

}  // namespace

constinit const Protocol protocol{
    .name = "smb",
    .also_matches = {"dcerpc"},
    .over_tcp = true,
    .ports = "445",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .keywords = keywords,
    .files_ready = {0, 0},
    .limits = limit_rows,
    .settings = setting_rows,
    .record_settings = record_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::smb
