#pragma once

#include <nghttp2/nghttp2.h>

#include <memory>

#include "app/http2/events.h"
#include "app/http2/field_list.h"
#include "app/http2/settings.h"
#include "base/cursor.h"

namespace hornbill::http2 {

// Decodes the field blocks of one direction (RFC 7541). After a fault nghttp2 decodes nothing more,
// and it does not tell of changes to the table's size, so it is given one checked field at a time.
class FieldDecoder {
public:
    FieldDecoder(Memory& memory, const Settings& settings);
    FieldDecoder(const FieldDecoder&) = delete;
    FieldDecoder& operator=(const FieldDecoder&) = delete;

    Events decode(Bytes block, FieldList& fields, LimitsHit& limits);
    // The receiver has offered a table of this size.
    void allow_table(std::uint64_t size);
    // Blocks were lost. Entries are numbered from the newest, so those that come later still count.
    void forget_table();

private:
    struct Representation;

    static std::optional<Representation> take_representation(Cursor& in);
    void read(const Representation& representation, FieldList& fields, Events& events,
              LimitsHit& limits);
    void keep(const FieldList::Field& field, FieldList& fields, Events& events);
    void remark(FieldList& fields, FieldList::Remark::Kind kind, std::uint64_t size = 0) const;
    bool has_room(const FieldList& fields, std::size_t weight) const;

    // It is made when it is first needed.
    nghttp2_hd_inflater* inflater();
    void resize_table(std::uint64_t size);

    const Settings& settings_;
    nghttp2_mem allocator_;
    std::unique_ptr<nghttp2_hd_inflater, void (*)(nghttp2_hd_inflater*)> inflater_;
    // One byte can stand for a whole entry of the table, so decoded bytes have to be earned.
    std::size_t credit_;
};

}  // namespace hornbill::http2
