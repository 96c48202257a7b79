// The request that asks for h2c becomes the first stream of HTTP/2 (RFC 7540, 3.2). This is how it
// is handed from one parser to the other: as fields, of which the first are `:method` and `:path`.
#pragma once

#include "base/cursor.h"
#include "base/encoding.h"

namespace hornbill::http {

inline void add_to_upgrade_note(ByteBuffer& note, Bytes name, Bytes value) {
    for (const Bytes part : {name, value}) {
        append_big_endian(note, part.size(), 4);
        note.append(part);
    }
}

template <typename Visit>
void for_each_in_upgrade_note(Bytes note, Visit visit) {
    for (Cursor in{note}; !in.empty();) {
        const Bytes name = in.take(in.be32());
        visit(name, in.take(in.be32()));
    }
}

}  // namespace hornbill::http
