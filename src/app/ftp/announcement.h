#pragma once

#include "app/ftp/commands.h"
#include "base/direction.h"

namespace hornbill::ftp {

// What a control connection tells the parser of a data connection, in an expectation's note.
struct Announcement {
    static Announcement read(Bytes note) {
        Cursor in{note};
        return {.verb = Verb{in.u8()},
                .direction = in.u8() == 0 ? Direction::to_server : Direction::to_client,
                .is_part = in.u8() != 0,
                .file_name = in.rest()};
    }

    void write(ByteBuffer& note) const {
        note.append(static_cast<char>(verb.index()));
        note.append(direction == Direction::to_server ? '\0' : '\1');
        note.append(is_part ? '\1' : '\0');
        note.append(file_name);
    }

    Verb verb;
    Direction direction;  // of the data, in its own connection
    bool is_part;         // it resumes a file, or adds to one
    Bytes file_name;      // empty for a listing
};

}  // namespace hornbill::ftp
