#include "app/http2/hpack.h"

#include <algorithm>
#include <cstring>

#include "app/common/lent_memory.h"

namespace hornbill::http2 {
namespace {

using Kind = FieldList::Remark::Kind;

constexpr std::size_t credit_per_byte = 256;
// How many times as heavy as the longest block the fields of one message may be.
constexpr std::size_t growth_of_message = 4;
// nghttp2 refuses a longer name or value.
constexpr std::size_t longest_string = 65536;
constexpr std::uint64_t too_large = UINT64_MAX;

// RFC 7541, section 5.1. `limit` is the largest number that fits in the first byte.
std::uint64_t read_integer(Cursor& in, unsigned limit) {
    std::uint64_t value = in.u8() & limit;
    if (value < limit) return value;
    for (unsigned shift = 0; shift < 63; shift += 7) {
        const std::uint8_t byte = in.u8();
        value += std::uint64_t{byte & 0x7fU} << shift;
        if (byte < 0x80) return value;
    }
    return too_large;
}

std::size_t write_size_update(std::span<std::uint8_t, 6> out, std::uint32_t size) {
    constexpr std::uint32_t limit = 0x1f;
    out[0] = static_cast<std::uint8_t>(0x20U | std::min(size, limit));
    if (size < limit) return 1;
    std::size_t used = 1;
    for (size -= limit; size >= 0x80; size >>= 7U)
        out[used++] = static_cast<std::uint8_t>(size | 0x80U);
    out[used++] = static_cast<std::uint8_t>(size);
    return used;
}

nghttp2_mem lend(Memory& memory) {
    return {
        .mem_user_data = &memory,
        .malloc = [](std::size_t size, void* self) { return lent_memory::allocate(self, size); },
        .free = [](void* block, void* self) { lent_memory::release(self, block); },
        .calloc =
            [](std::size_t count, std::size_t size, void* self) {
                return std::memset(lent_memory::allocate(self, count * size), 0, count * size);
            },
        .realloc = [](void* block, std::size_t size,
                      void* self) { return lent_memory::resize(self, block, size); },
    };
}

}  // namespace

// RFC 7541, section 6
struct FieldDecoder::Representation {
    enum class Form : std::uint8_t { indexed, literal, size_update };

    Form form = Form::literal;
    std::uint64_t number = 0;  // an index, or the table's size
    std::uint64_t longest_string = 0;
    Bytes bytes{};

    bool overflows() const { return number == too_large || longest_string == too_large; }
};

FieldDecoder::FieldDecoder(Memory& memory, const Settings& settings)
    : settings_{settings},
      allocator_{lend(memory)},
      inflater_{nullptr, nghttp2_hd_inflate_del},
      credit_{settings.bomb_size} {}

Events FieldDecoder::decode(Bytes block, FieldList& fields, LimitsHit& limits) {
    Events events;
    for (Cursor in{block}; !in.empty();) {
        const std::optional<Representation> next = take_representation(in);
        if (!next) {
            events.raise("invalid_frame_data");
        } else if (next->overflows()) {
            events.raise("header_integer_overflow");
            remark(fields, Kind::overflow);
            break;
        } else {
            credit_ =
                std::min(credit_, settings_.bomb_size) + (credit_per_byte * next->bytes.size());
            read(*next, fields, events, limits);
        }
    }
    if (events.has("compression_bomb") || events.has("reassembly_limit_reached"))
        limits.add(Limit{"header_size"});
    return events;
}

// Some senders take up the offer without saying so.
void FieldDecoder::allow_table(std::uint64_t size) {
    if (size > nghttp2_hd_inflate_get_max_dynamic_table_size(inflater())) resize_table(size);
}

void FieldDecoder::forget_table() {
    const std::size_t size = nghttp2_hd_inflate_get_max_dynamic_table_size(inflater());
    resize_table(0);
    resize_table(size);
}

std::optional<FieldDecoder::Representation> FieldDecoder::take_representation(Cursor& in) {
    using enum Representation::Form;
    const Bytes start = in.rest();
    const std::uint8_t pattern = octet(start.front());
    Representation taken;
    if (pattern >= 0x80) {
        taken = {indexed, read_integer(in, 0x7f)};
    } else if (pattern >> 5U == 1) {
        taken = {size_update, read_integer(in, 0x1f)};
    } else {
        taken = {literal, read_integer(in, pattern >= 0x40 ? 0x3f : 0x0f)};
        for (int strings = taken.number == 0 ? 2 : 1; strings > 0; --strings) {
            const std::uint64_t size = read_integer(in, 0x7f);
            taken.longest_string = std::max(taken.longest_string, size);
            in.skip(size);
        }
    }
    taken.bytes = first(start, start.size() - in.remaining());
    return in.overrun() && !taken.overflows() ? std::nullopt : std::optional{taken};
}

void FieldDecoder::read(const Representation& representation, FieldList& fields, Events& events,
                        LimitsHit& limits) {
    const auto refuse = [&](Kind kind) {
        events.raise("invalid_header");
        remark(fields, kind);
    };
    if (representation.form == Representation::Form::size_update) {
        if (representation.number > settings_.largest_table) limits.add(Limit{"table_size"});
        resize_table(representation.number);
        remark(fields, Kind::size_update, representation.number);
    } else if (representation.form == Representation::Form::indexed && representation.number == 0) {
        refuse(Kind::zero_index);
    } else if (representation.number > nghttp2_hd_inflate_get_num_table_entries(inflater())) {
        refuse(Kind::unknown_index);
    } else if (representation.longest_string > longest_string) {
        limits.add(Limit{"header_size"});
        refuse(Kind::garbled);
    } else {
        nghttp2_nv pair{};
        int flags = 0;
        const Bytes bytes = representation.bytes;
        const bool sound = nghttp2_hd_inflate_hd2(inflater(), &pair, &flags,
                                                  as_octets(bytes.data()), bytes.size(), 1) >= 0;
        if (!sound) {
            inflater_.reset();
            refuse(Kind::garbled);
            return;
        }
        keep({as_bytes(pair.name, pair.namelen), as_bytes(pair.value, pair.valuelen)}, fields,
             events);
        nghttp2_hd_inflate_end_headers(inflater());
    }
}

void FieldDecoder::keep(const FieldList::Field& field, FieldList& fields, Events& events) {
    const std::size_t weight = field.name.size() + field.value.size() + FieldList::overhead;
    if (weight > credit_) {
        events.raise("compression_bomb");
    } else if (!has_room(fields, weight)) {
        events.raise("reassembly_limit_reached");
    } else {
        credit_ -= weight;
        fields.add(field.name, field.value);
    }
}

void FieldDecoder::remark(FieldList& fields, Kind kind, std::uint64_t size) const {
    if (has_room(fields, FieldList::overhead)) fields.remark(kind, size);
}

bool FieldDecoder::has_room(const FieldList& fields, std::size_t weight) const {
    return fields.weight() + weight <= growth_of_message * settings_.longest_block;
}

nghttp2_hd_inflater* FieldDecoder::inflater() {
    if (!inflater_) {
        nghttp2_hd_inflater* made = nullptr;
        nghttp2_hd_inflate_new2(&made, &allocator_);  // a Memory throws sooner than fail
        inflater_.reset(made);
        nghttp2_hd_inflate_change_table_size(made, UINT32_MAX);
    }
    return inflater_.get();
}

// Past the limit the oldest entries are forgotten early.
void FieldDecoder::resize_table(std::uint64_t size) {
    std::array<std::uint8_t, 6> update{};
    const std::size_t used = write_size_update(
        update, static_cast<std::uint32_t>(std::min<std::uint64_t>(size, settings_.largest_table)));
    nghttp2_nv unused{};
    int flags = 0;
    nghttp2_hd_inflate_hd2(inflater(), &unused, &flags, update.data(), used, 1);
    nghttp2_hd_inflate_end_headers(inflater());
}

}  // namespace hornbill::http2
