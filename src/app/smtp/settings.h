#pragma once

#include <string>
#include <vector>

#include "protocol/protocol.h"

namespace hornbill::smtp {

// `app-layer.protocols.smtp`
struct Settings {
    Settings(const Setting& section, const Demand& demand);

    std::size_t most_transactions;
    bool decode_mime;
    bool raw_extraction;  // the whole mail is one file; decoding MIME overrides this
    bool decode_base64;
    bool decode_quoted_printable;
    std::size_t long_header_value;
    std::vector<std::string> url_prefixes;  // such as `http://`; none if URLs are not wanted
    bool keep_url_prefix;
    bool body_md5;
    File::Settings files;
    bool rules_test_events;
};

}  // namespace hornbill::smtp
