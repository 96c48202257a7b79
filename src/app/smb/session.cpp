#include "app/smb/session.h"

#include "app/common/blame.h"
#include "base/hash.h"

namespace hornbill::smb {
namespace {

// The two versions have different commands for it.
constexpr std::uint64_t subject_of_negotiations = UINT64_MAX;

// Suricata's records have no calls on other pipes, so those are read only if a rule tests calls.
constexpr auto pipes_with_calls = std::to_array<std::string_view>(
    {"atsvc", "lsarpc", "samr", "spoolss", "srvsvc", "svcctl", "winreg"});

bool is_matched_by_message_id(const Exchange& exchange) {
    const auto* call = exchange.as<PipeCall>();
    return exchange.as<Transfer>() == nullptr && (call == nullptr || !call->answered_by_read);
}

}  // namespace

std::uint64_t subject_of(const Handle& handle, std::uint32_t call_id) {
    return TextHash{}(Bytes{handle.bytes.data(), handle.bytes.size()}) + call_id;
}

std::uint64_t subject_of(const Exchange& exchange) {
    if (const auto* transfer = exchange.as<Transfer>()) return subject_of(transfer->handle);
    if (const auto* details = exchange.as<PipeCall>())
        return subject_of(details->pipe, details->call.id);
    return exchange.as<Negotiation>() != nullptr ? subject_of_negotiations
                                                 : exchange.header.command;
}

bool Session::has_room() const {
    if (conversation.transactions.size() < state.settings.most_transactions) return true;
    conversation.hit(Limit{"max_tx"});
    blame_newest("too_many_transactions");
    return false;
}

Exchange& Session::open(const Header& header) const {
    auto& exchange = conversation.open<Exchange>(state.agreement, header);
    exchange.notes.changed = {true, true};
    return exchange;
}

Exchange* Session::find_request(const Header& response) const {
    // The tree is left out: an asynchronous response has none (MS-SMB2, section 2.2.1.1).
    return find(state.by_message_id, response.message_id, [&](const Exchange& each) {
        const Header& request = each.header;
        const bool gets_its_session = request.session == 0 && each.as<SessionSetup>() != nullptr;
        return request.message_id == response.message_id && request.command == response.command &&
               request.version == response.version &&
               (request.session == response.session || gets_its_session) &&
               each.awaits(Direction::to_client) && is_matched_by_message_id(each);
    });
}

Exchange* Session::find_negotiation(std::uint8_t version) const {
    return find(state.by_subject, subject_of_negotiations, [&](const Exchange& each) {
        return each.as<Negotiation>() != nullptr && each.header.version == version &&
               each.awaits(Direction::to_client);
    });
}

void Session::settle(Exchange& exchange, Status status) const {
    exchange.status = status;
    if (exchange.header.version == 2 && status.code == nt::pending) return;
    exchange.complete(Direction::to_client);

    // Responses come nearly in order, so this one shows which were lost in the latest gap.
    const std::uint64_t lost_before =
        std::min(exchange.id, std::exchange(state.doubtful_before, 0));
    for (const Transaction& each : conversation.transactions) {
        if (each.id >= lost_before) break;
        if (as_exchange(each).as<Transfer>() == nullptr)
            conversation.edit<Exchange>(each).complete();
    }
}

Exchange* Session::answer(const Header& response) const {
    Exchange* exchange = find_request(response);
    if (exchange != nullptr) settle(*exchange, response.status);
    return exchange;
}

void Session::blame_newest(Event event) const { hornbill::blame_newest(conversation, event); }

void Session::connect_tree(Exchange& exchange, const Header& response) const {
    const auto& tree = std::get<TreeConnect>(exchange.details);
    exchange.header.tree = response.tree;
    remember(state.trees, tree_key(response),
             {ByteBuffer{memory(), tree.share.view()}, tree.is_pipe});
}

void Session::note_open_file(const Create& create, std::uint64_t size) const {
    const Bytes name = create.name.view();
    const Bytes pipe = after(name, name.starts_with('\\') ? 1 : 0);
    remember(state.open_files, create.handle,
             {ByteBuffer{memory(), name},
              std::ranges::find(pipes_with_calls, pipe) != pipes_with_calls.end(), false, size});
}

ByteBuffer Session::name_of_file(const Handle& handle, Bytes if_unknown) const {
    const KnownFile* file = state.open_files.find(handle);
    return {memory(), file != nullptr ? file->name.view() : if_unknown};
}

bool Session::carries_calls(const Handle& pipe, Bytes sent) const {
    const KnownFile* file = state.open_files.find(pipe);
    if (file != nullptr && file->carries_calls) return true;
    const std::optional<dcerpc::Pdu> pdu = dcerpc::read_pdu(sent);
    if (!state.settings.rules_read_calls || !pdu || !pdu->is_plausible()) return false;
    remember(state.open_files, pipe, {name_of_file(pipe), true, pdu->type == dcerpc::Type::bind});
    return true;
}

dcerpc::Bindings& Session::bindings_of(const Handle& pipe) const {
    const KnownFile* file = state.open_files.find(pipe);
    return file != nullptr && file->binds_apart ? state.other_bindings : state.bindings;
}

}  // namespace hornbill::smb
