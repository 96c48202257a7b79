// RFC 7530, section 15.2. Of the operations in a COMPOUND, only CREATE, REMOVE and those that carry
// content make transactions.
#include "app/nfs/operations.h"
#include "app/nfs/versions.h"

namespace hornbill::nfs {
namespace {

constexpr std::uint32_t compound_procedure = 1;
// Servers take far fewer.
constexpr std::uint32_t most_operations = 256;

enum class Operation : std::uint32_t {
    close = 4,
    commit = 5,
    create = 6,
    getfh = 10,
    open = 18,
    putfh = 22,
    read = 25,
    remove = 28,
    write = 38,
};

constexpr std::uint32_t number_of(Operation operation) {
    return static_cast<std::uint32_t>(operation);
}

// Gives `read` each operation with its layout, until it says false. Only the last may be unknown.
template <typename Read>
void for_each_operation(Xdr& in, Read read) {
    std::uint32_t left = in.word();
    if (left > most_operations) in.fail();
    for (; left > 0 && !in.failed(); --left) {
        const Layout* layout = layout_of(in.word());
        if (layout == nullptr && left > 1) in.fail();
        if (layout == nullptr || !read(Operation{layout->operation}, *layout)) return;
    }
}

// The name of the file to open, unless it is opened by its handle (RFC 8881, section 18.16.1).
Bytes read_claim(Xdr& in) {
    enum class Claim : std::uint32_t {
        name,
        previous,
        delegated,
        was_delegated,
        handle,
        delegated_handle
    };
    const Claim claim{in.word()};
    if (claim == Claim::previous) in.word();
    if (claim == Claim::delegated || claim == Claim::delegated_handle) skip_state_id(in);
    const bool has_name =
        claim == Claim::name || claim == Claim::delegated || claim == Claim::was_delegated;
    return has_name ? in.opaque(longest_name) : Bytes{};
}

void read_write_operation(Session& session, Xdr& in, const PendingCall& target) {
    skip_state_id(in);
    session.read_content(in, target,
                         {number_of(Operation::write), in.hyper(), in.word() == file_sync});
}

void read_compound_call(Session& session, Xdr& in, PendingCall& call,
                        const Credentials& credentials, std::uint64_t /*to_come*/) {
    using enum Operation;
    if (call.procedure != compound_procedure) return;
    in.opaque();  // tag
    in.word();    // minorversion
    Bytes handle;
    std::optional<Operation> main_operation;
    for_each_operation(in, [&](Operation operation, const Layout& layout) {
        Xdr arguments = in;
        layout.arguments(in);
        if (in.failed()) return false;
        switch (operation) {
            case putfh: handle = first(arguments.opaque(), longest_handle); break;
            case open: call.name.assign(read_claim(in)); break;
            case create:
                call.handle.assign(handle);
                call.name.assign(in.opaque(longest_name));
                skip_attributes(in);
                main_operation = operation;
                break;
            case remove:
                call.name.assign(first(arguments.opaque(), longest_name));
                main_operation = operation;
                break;
            case read:
                session.aim_at(call, handle);
                skip_state_id(arguments);
                call.offset = arguments.hyper();
                break;
            case write:
                session.aim_at(call, handle);
                read_write_operation(session, arguments, call);
                break;
            case commit:
            case close:
                call.handle.assign(handle);
                session.end_writes(call);
                break;
            default: break;
        }
        return true;
    });
    if (main_operation) session.open(call, number_of(*main_operation), credentials);
}

void read_compound_reply(Session& session, Xdr& in, const PendingCall& call, const Reply& reply,
                         std::uint64_t /*to_come*/) {
    using enum Operation;
    if (call.procedure != compound_procedure) return;
    std::uint32_t status = in.word();  // of the last operation, since a failure ends the compound
    in.opaque();                       // tag
    bool has_opened = false;
    for_each_operation(in, [&](Operation operation, const Layout& layout) {
        if (in.word() != 0) return false;
        Xdr results = in;
        layout.results(in);
        if (in.failed()) return false;
        if (operation == create || operation == remove) status = 0;
        has_opened = has_opened || operation == open;
        if (operation == getfh && has_opened && !call.name.empty())
            session.remember_name(results.opaque(longest_handle), call.name.view());
        if (operation == read)
            session.read_content(results, call,
                                 {number_of(read), call.offset, results.word() != 0});
        return true;
    });
    session.answer(call, reply, status);
}

}  // namespace

constinit const Version version4{read_compound_call, read_compound_reply};

}  // namespace hornbill::nfs
