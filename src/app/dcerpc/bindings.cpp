#include "app/dcerpc/bindings.h"

#include <algorithm>

namespace hornbill::dcerpc {
namespace {

// All that one bind can hold. Beyond this, the oldest is forgotten.
constexpr std::size_t most_bindings = 255;
// The sizes of fragments and the association group.
constexpr std::size_t association_size = 8;
constexpr std::size_t transfer_syntax_size = 20;

}  // namespace

bool Bindings::read_bind(const Pdu& pdu) {
    NdrCursor in{pdu.body, pdu.little_endian};
    in.skip(association_size);
    const std::uint8_t count = in.u8();
    in.skip(3);
    for (std::uint8_t position = 0; position < count; ++position) {
        Binding binding{
            .call_id = pdu.call_id, .position = position, .in_first_fragment = pdu.is_first};
        binding.context = in.u16();
        const std::size_t transfer_syntaxes = in.u8();
        in.skip(1);
        binding.interface = in.uuid();
        const std::uint32_t versions = in.u32();
        binding.version = static_cast<std::uint16_t>(versions);
        binding.minor_version = static_cast<std::uint16_t>(versions >> 16U);
        in.skip(transfer_syntaxes * transfer_syntax_size);
        if (in.overrun()) break;
        add(binding);
    }
    return !in.overrun();
}

void Bindings::add(const Binding& binding) {
    const auto same = std::ranges::find(bindings_, binding.context, &Binding::context);
    if (same != bindings_.end()) {
        *same = binding;
        return;
    }
    if (bindings_.size() == most_bindings) {
        bindings_.erase(bindings_.begin());
        has_forgotten_ = true;
    }
    bindings_.push_back(binding);
}

bool Bindings::read_bind_ack(const Pdu& pdu) {
    constexpr std::size_t result_size = 4 + transfer_syntax_size;

    NdrCursor in{pdu.body, pdu.little_endian};
    in.skip(association_size);
    const std::size_t address_size = in.u16();
    in.skip(address_size);
    in.skip((4 - ((address_size + 2) % 4)) % 4);
    const std::size_t count = in.u8();
    in.skip(3);
    const Bytes results = in.take(count * result_size);
    if (in.overrun()) return false;
    for (Binding& binding : bindings_)
        if (binding.call_id == pdu.call_id && binding.position < count)
            binding.result =
                NdrCursor{after(results, binding.position * result_size), pdu.little_endian}.u16();
    return true;
}

}  // namespace hornbill::dcerpc
