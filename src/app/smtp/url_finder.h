#pragma once

#include "app/smtp/settings.h"
#include "app/smtp/transaction.h"

namespace hornbill::smtp {

// Adds the URLs in decoded content to a mail: line by line, and in a line scheme by scheme.
class UrlFinder {
public:
    UrlFinder(Memory& memory, const Settings& settings) : settings_{settings}, line_{memory} {}

    void write(Delivery& delivery, Bytes content);
    // At the content's end.
    void finish(Delivery& delivery);

private:
    void search(Delivery& delivery, Bytes line) const;

    const Settings& settings_;
    ByteBuffer line_;  // one whose end has not come
};

}  // namespace hornbill::smtp
